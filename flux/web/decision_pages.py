"""Taking decisions, and their log."""

from dataclasses import asdict, fields
from threading import Lock
from typing import cast

from starlette.responses import Response

from flux.corpus.curation import FIELDS
from flux.corpus.decisions import CONFIRMED, Action, Decision, in_force
from flux.corpus.reading import open_snapshot
from flux.pipeline.curating import curate_corpus, curation_log
from flux.store.folder import CorpusFolder
from flux.web.attachments import table_attachment
from flux.web.page_request import PAGE, PageRequest

_one_at_a_time = Lock()  # or two quick decisions would take each other for an update


def decisions(request: PageRequest) -> Response:
    log = curation_log(CorpusFolder(request.folder))
    standing = in_force(log)
    ids = set(map(id, standing))
    rows = [asdict(each) | {"in_force": "yes" if id(each) in ids else "no"} for each in log]
    if request.get("format") == "csv":
        return table_attachment(
            "decisions", [*(f.name for f in fields(Decision)), "in_force"], rows
        )
    return request.page(
        "decisions.html",
        rows=rows[::-1][request.offset : request.offset + PAGE],
        total=len(rows),
        command=request.command("curate", ["log"]),
    )


def decide(request: PageRequest) -> Response:
    """A form to correct has `new.FIELD` and `old.FIELD`, so that only what was changed is set."""
    action, values = request.get("action"), None
    if action == "set":
        names = {*request.all("column"), *(name for each in FIELDS.values() for name in each)}
        given = {name: request.get(f"new.{name}") for name in names if f"new.{name}" in request}
        values = {name: new for name, new in given.items() if new != request.get(f"old.{name}")}
        if not values:
            return _taken(request, [])
    elif action == "confirm":
        action, values = "set", {CONFIRMED: request.get("doubt", "all")}
    why, field = request.get("why") or None, request.get("field") or None
    with _one_at_a_time:
        new = curate_corpus(
            request.folder,
            cast(Action, action),
            request.all("target"),
            values,
            why=why,
            field=field,
        )
    return _taken(request, new)


def decide_several(request: PageRequest) -> Response:
    """From a queue, whose rows each have a `verdict.ID`: keep, exclude, or `confirm DOUBT`."""
    chosen: dict[str, list[str]] = {}
    for key, verdict in request.values:
        if key.startswith("verdict.") and verdict:
            chosen.setdefault(verdict, []).append(key.removeprefix("verdict."))
    with open_snapshot(request.folder) as snapshot:  # a draft can be older than an erasure
        chosen = {verdict: list(filter(snapshot.get, ids)) for verdict, ids in chosen.items()}
    new, why = [], request.get("why") or None
    with _one_at_a_time:
        for verdict in sorted(
            filter(chosen.get, chosen), key="exclude".__eq__
        ):  # which never fails
            action, _, doubt = verdict.partition(" ")
            values = {CONFIRMED: doubt} if action == "confirm" else None
            action = "set" if values else action
            new += curate_corpus(
                request.folder, cast(Action, action), chosen[verdict], values, why=why
            )
    return _taken(request, new)


def _taken(request: PageRequest, new: list[Decision]) -> Response:
    if not new:
        return request.done("Nothing was changed.", "/decisions")
    outcome = f"Took {len(new):,} decision{'' if len(new) == 1 else 's'}."
    if any(each.action == "exclude" for each in new):
        outcome += " What is excluded is not erased: it stays in the archived pages."
    return request.done(outcome, "/decisions")
