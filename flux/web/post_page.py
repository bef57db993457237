"""One post: its text and comments, where each field came from, its source and its TEI."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from extract.model import Post
from flux.corpus.audit import AUDITED, Audit, is_corrected, read_audit
from flux.corpus.curation import FIELDS, obstacle_to_keeping
from flux.corpus.decisions import in_force, read_decisions
from flux.corpus.field_stamps import stamp
from flux.corpus.reading import open_snapshot
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.text import Text, flat, text_of
from flux.curate.source_page import POLICY, START, source_page
from flux.errors import FluxError
from flux.search.concordance import page_of_hits
from flux.search.questions import SearchQuestion
from flux.web.attachments import attachment
from flux.web.body_markup import Marker
from flux.web.notices import notice
from flux.web.page_request import PAGE, PageRequest
from flux.web.queues import QUEUE_VALUES, Queue
from tei.write import to_tei


def post(request: PageRequest) -> Response:
    with open_snapshot(request.folder) as snapshot:
        found = _find(snapshot, request)
        text, audit = text_of(found), read_audit(request.folder) if request.flag("audit") else None
        if audit and text.id in audit.posts:
            ids, place = dict(enumerate(audit.posts)), audit.posts.index(text.id)
            neighbours = [_link(request, ids.get(place + step)) for step in (-1, 1)]
            marks = {name: _is_ticked(audit, found, name) for name in AUDITED}
            position = (place + 1, len(ids))
        elif request.get("hits"):
            marks, (neighbours, position) = {}, _among_hits(snapshot, request)
        else:
            neighbours, marks, position = _in_queue(snapshot, request, text.id), {}, None
        document = _tei(snapshot, found).decode() if request.get("beside") == "tei" else None
    hit = request.get("text", text.id), request.number("start"), request.number("end")
    standing = in_force(read_decisions(request.folder))
    return request.page(
        "post.html",
        post=found,
        thread=list(_threaded(text)),
        marker=lambda identifier: Marker(*hit[1:]) if identifier == hit[0] else Marker(),
        values={name: flat(getattr(found, name)) for name in FIELDS["post"]}
        | {name: found.attributes.get(name, "") for name in snapshot.curation.columns},
        comment_fields=FIELDS["comment"],
        obstacle=found.drop and obstacle_to_keeping(found),
        decisions=[
            each
            for each in standing
            if each.target.partition("_")[0] == text.id or each.url in (found.url, found.blog)
        ],
        neighbours=neighbours,
        marks=marks,
        audited_stamps=" ".join(stamp(found, name) for name in marks),
        position=position,
        tei=document,
        source_start=START,
        hits=_concordance(request),
        command=request.command(
            "export", options=["--where", f"post={text.id}", *(["--dropped"] if found.drop else [])]
        ),
    )


def source(request: PageRequest) -> Response:
    """Sandboxed by its header too, since it can be opened outside its frame.

    No script runs in it. In its frame it keeps the origin, so that the page around it can scroll
    it to the post and hear its keys.
    """
    with open_snapshot(request.folder) as snapshot:
        try:
            markup, status = source_page(snapshot, _find(snapshot, request)), 200
        except FluxError as error:
            markup, status = f"<!DOCTYPE html><p>{escape(notice('error', str(error)).text)}", 404
    sandbox = "sandbox allow-same-origin" if request.is_framed else "sandbox"
    policy = f"{POLICY}; {sandbox}; base-uri 'none'; frame-ancestors 'self'"
    return HTMLResponse(
        markup.encode(errors="replace"), status, {"Content-Security-Policy": policy}
    )


def tei(request: PageRequest) -> Response:
    with open_snapshot(request.folder) as snapshot:
        document = _tei(snapshot, found := _find(snapshot, request))
    return attachment(f"{found.id}.xml", "application/tei+xml", lambda file: file.write(document))


def _find(snapshot: Snapshot, request: PageRequest) -> Post:
    if not (found := snapshot.get(request.path["id"])):
        raise HTTPException(404)
    return found


def _tei(snapshot: Snapshot, found: Post) -> bytes:
    return to_tei(found, publisher=snapshot.settings.name)


def _is_ticked(audit: Audit, post: Post, name: str) -> bool:
    """As wrong. What had to be corrected was wrong, unless its reader has said otherwise."""
    is_right = audit.mark_on(post, name)
    return is_corrected(post, name) if is_right is None else not is_right


def _concordance(request: PageRequest) -> str | None:
    """The page of lines from which this post was opened."""
    if not request.get("hits"):
        return None
    page = request.number("hit") // PAGE + 1
    return f"/search?{request.get('hits').partition('?')[2]}&page={page}"


def _among_hits(
    snapshot: Snapshot, request: PageRequest
) -> tuple[list[str | None], tuple[int, int]]:
    """The addresses of the hit before and the one after, and this one's place among all."""
    question = SearchQuestion.from_form(parse_qsl(request.get("hits").partition("?")[2]))
    number = request.number("hit")
    first = max(0, number - 1)
    page = page_of_hits(snapshot, replace(question, limit=0).page(first, 3), request.progress)
    links = {
        n: f"{_link(request, hit.post, hit=n, text=hit.id, start=hit.start, end=hit.end)}#hit"
        for n, hit in enumerate(page.hits, first)
    }
    total = min(page.total, question.sample or page.total)
    return [links.get(number - 1), links.get(number + 1)], (number + 1, total)


def _in_queue(snapshot: Snapshot, request: PageRequest, identifier: str) -> list[str | None]:
    """The addresses of the post before and the one after. A decision may have taken this out."""
    if not request.get("place"):
        return [None, None]
    first = max(0, (place := request.number("place")) - 1)
    entries = Queue(snapshot, request).entries(first, 3)
    ids = {number: row["id"] for number, (_, row) in enumerate(entries, first)}
    following = place + 1 if ids.get(place) == identifier else place
    return [_link(request, ids.get(n), place=n) for n in (place - 1, following)]


def _link(request: PageRequest, identifier: str | None, **changes: object) -> str | None:
    lasting = (*QUEUE_VALUES, "audit", "beside", "hits")
    return request.link(f"/post/{identifier}", lasting, **changes) if identifier else None


def _threaded(text: Text) -> Iterator[tuple[Text, int]]:
    """Each comment below the one that it answers, with its depth."""
    answers = defaultdict(list)
    for comment in reversed(text.comments):
        answers[comment.parent].append(comment)
    waiting = [(comment, 1) for comment in answers[text.id]]
    while waiting:
        yield (entry := waiting.pop())
        waiting += [(answer, entry[1] + 1) for answer in answers[entry[0].id]]
