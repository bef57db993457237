"""Labelling concordance lines, with the counts and the coders' agreement beside them."""

import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from starlette.responses import Response

from flux.corpus.labels import (
    FINAL,
    UNNAMED,
    checked_name,
    labels_by_hit,
    read_labels,
)
from flux.corpus.reading import CorpusLike
from flux.corpus.texts.selection import LABEL
from flux.errors import UsageError
from flux.search.chosen_hits import chosen_hits, search_scope
from flux.search.corpus_index import CorpusIndex
from flux.search.hit_labels import LabelColumn
from flux.search.queries import parse_query
from flux.search.questions import CountQuestion, SearchQuestion
from flux.search.rows import Row
from flux.study.agreement import label_agreement, list_labels
from flux.study.labelling import LabelChanges, delete_labels, import_labels, label_hits
from flux.text.keys import name_key
from flux.web.asking import Found, about, asking, question_of, question_page, with_search_box
from flux.web.page_request import PageRequest
from flux.web.questions import concordance_file, page_of_lines
from flux.web.search_box import tab_address


class LabelCount(NamedTuple):
    label: str | None
    hits: int
    lines: SearchQuestion


@with_search_box
def lines(request: PageRequest) -> Response:
    """A coder sees only their own labels on the lines. Whoever settles disputes sees all."""
    with asking(request) as (index, found):
        if request.get("q") and request.get("scheme"):
            scheme = checked_name(request.get("scheme"), "scheme")
            coder = checked_name(request.get("coder", UNNAMED), "coder")
            given = labels_by_hit(read_labels(index.snapshot.path), scheme).values()
            others = sorted({name for line in given for name in line} - {FINAL})
            shown = [coder, *others] if coder == FINAL else [coder]
            question = replace(
                question_of(request, SearchQuestion),
                label=tuple(f"{scheme}:{name}" for name in shown),
            )
            if not request.get("context"):
                question = replace(question, context="sentence")
            if request.get("format") == "csv":
                return concordance_file(request, index, question)
            used = sorted({label for line in given for label in line.values()})
            found |= page_of_lines(request, index, question) | about(request, question)
            found |= {"scheme": scheme, "coder": coder, "choices": _choices(request, used)}
            found["labelled"] = sum(coder in line for line in given)
            found |= _beside_the_lines(request, index, question, scheme) if given else {}
    return question_page(request, "label.html", SearchQuestion, found)


def save(request: PageRequest) -> Response:
    """Only what was changed on the page is saved, so a second tab undoes nothing."""
    values = dict(request.values)
    hits = (key.removeprefix("label.") for key in values if key.startswith("label."))
    chosen = {
        hit: values[f"label.{hit}"]
        for hit in hits
        if values[f"label.{hit}"] != values.get(f"was.{hit}")
    }
    changes = label_hits(request.folder, request.get("scheme"), chosen, coder=request.get("coder"))
    if not request.flag("by_script"):
        return request.done(_described(changes), "/label")
    if changes.outdated:
        raise UsageError("The text of this line has changed or gone. Load the page again.")
    return Response(status_code=204)


def schemes(request: PageRequest) -> Response:
    by_scheme: dict[object, list[Row]] = {}
    for row in list_labels(request.folder):
        by_scheme.setdefault(row["scheme"], []).append(row)
    return request.page(
        "labels.html",
        schemes=[
            (name, rows, _agreement(request.folder, str(name))) for name, rows in by_scheme.items()
        ],
        tab_address=partial(tab_address, request),
        command=request.command("label"),
    )


def take_sheet(request: PageRequest) -> Response:
    with request.attempt(), TemporaryDirectory(prefix="flux-") as scratch:
        if not request.uploads.get("sheet"):
            raise UsageError("Choose the sheet with the labels.")
        upload = request.uploads["sheet"][0]
        suffix = Path(upload.filename or "").suffix.lower()
        sheet = Path(scratch, "sheet" + (suffix if suffix[1:].isalnum() else "")[:6])
        with sheet.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        try:
            changes = import_labels(
                request.folder,
                request.get("scheme"),
                sheet,
                coder=request.get("coder"),
                encoding=request.get("encoding") or None,
            )
        except UsageError as error:
            raise UsageError(str(error).replace(str(sheet), upload.filename or "")) from None
        return request.done(_described(changes), "/labels")
    return schemes(request)


def delete(request: PageRequest) -> Response:
    scheme = request.get("scheme")
    count = sum(key.scheme == scheme for key in read_labels(request.folder))
    asked = request.confirmation(
        f"Delete the scheme {scheme}?",
        f"The labels of all its coders are lost for good: {count:,}.",
        button="Delete",
    )
    if asked:
        return asked
    deleted = delete_labels(request.folder, scheme)
    return request.done(f"Deleted the scheme {scheme}. Labels: {deleted:,}.", "/labels")


def _choices(request: PageRequest, used: list[str]) -> dict[str, str]:
    """By their keys. Typed labels come first, so that each keeps its number."""
    choices: dict[str, str] = {}
    for label in (*request.get("labels").split(","), *used):
        if label.strip():
            choices.setdefault(name_key(label), " ".join(label.split()))
    return choices


def _beside_the_lines(
    request: PageRequest, index: CorpusIndex, question: SearchQuestion, scheme: str
) -> Found:
    column = LABEL + scheme
    other_cells = tuple(cell for cell in question.row if not cell.startswith(f"{column}="))
    search = replace(question, sample=None, seed=0, label=(scheme,), row=other_cells)
    by_year = CountQuestion(
        question.query,
        by=(column, "year"),
        **{name: getattr(question, name) for name in ("selection", "cql", "match_case")},
        quoted=question.quoted,
        with_code=question.with_code,
    )
    is_of_query = not (other_cells or question.collocate or question.rest)
    return {
        "counts": _label_counts(request, index, search, column),
        "by_year": by_year if is_of_query else None,
        "agreement": _agreement(request.folder, scheme),
    }


def _label_counts(
    request: PageRequest, index: CorpusIndex, search: SearchQuestion, column: str
) -> list[LabelCount]:
    """Of the hits of any search, which may be a collocate's or those of a table's row."""
    parsed = parse_query(search.query, cql=search.cql, match_case=search.match_case)
    labels, hits = LabelColumn(index, column), Counter[str]()
    spellings: dict[str, str | None] = {}
    with search_scope(index, search, request.progress) as scope:
        for batch in chosen_hits(scope, parsed, search):
            values, places = labels.values_in(batch)
            for value, count in zip(values, np.bincount(places).tolist(), strict=False):
                hits[labels.key(value or "")] += count
                spellings.setdefault(labels.key(value or ""), value)
    return [
        LabelCount(spellings[key], count, replace(search, row=(*search.row, f"{column}={key}")))
        for key, count in sorted(hits.items(), key=lambda pair: (not pair[0], -pair[1], pair[0]))
        if count
    ]


def _agreement(corpus: CorpusLike, scheme: str) -> list[Row]:
    """Empty until two coders have labelled the same line."""
    with suppress(UsageError):
        return label_agreement(corpus, scheme)
    return []


def _described(changes: LabelChanges) -> str:
    return (
        f"Labels added: {changes.added:,}. Changed: {changes.changed:,}. "
        f"Taken away: {changes.cleared:,}."
    )
