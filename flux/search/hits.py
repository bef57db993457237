"""From the places of matches to hits, with the text around them."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pyarrow as pa

from extract.model import Post
from flux.corpus.texts.facets import has_doubtful_date, modified_later
from flux.corpus.texts.hit_ids import HitId
from flux.corpus.texts.roles import Roles
from flux.corpus.texts.text import Text, TextKind, separate, text_of
from flux.corpus.texts.threads import BlogRoles
from flux.progress import Progress, silent
from flux.search.arrays import numbers
from flux.search.corpus_index import CorpusIndex
from flux.search.placed_tokens import PlacedTokens

_HITS_AT_ONCE = 500
_MOST_OF_A_SENTENCE = 2000  # characters on each side; a list without stops can be one sentence
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")  # with the codes that steer a terminal

ShownLabels = Mapping[str, Mapping[HitId, str]]  # by the name of their column


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """One occurrence. `left + match + right` is a stretch of the text, on one line."""

    left: str
    match: str
    right: str
    id: str  # of the post or comment, as in exports
    kind: TextKind
    date: str | None
    language: str | None
    blog: str | None
    url: str | None
    modified_later: str | None = None  # the day of the last change, if it is after `date`
    doubtful_date: bool = False
    quoted: bool = False  # some of the match is inside a quotation
    post: str | None = None  # id of the post that is, or holds, the text
    # In characters of the title and the paragraphs, with an empty line between them.
    start: int = 0
    end: int = 0
    hit: str = ""  # its own id, which holds for as long as its paragraph is the same
    author: str | None = None
    role: str | None = None
    title: str | None = None  # of the post
    citation: str = ""
    # For each scheme that the search asked for, the hit's label.
    labels: Mapping[str, str | None] = field(default_factory=dict, hash=False)


def hits_at(
    index: CorpusIndex,
    places: pa.Table,
    context: int | str,
    progress: Progress = silent,
    labels: ShownLabels | None = None,
) -> Iterator[Hit]:
    """The hits for a table of `places_of`, with so many characters or their "sentence"."""

    @lru_cache(maxsize=256)
    def roles_on(blog: str | None) -> Roles:
        return Roles(index.snapshot)  # each keeps the roles of one blog

    for start in range(0, len(places), _HITS_AT_ONCE):
        progress("Reading", start, len(places))
        some = places[start : start + _HITS_AT_ONCE]
        for source, row in texts_at(index, some, lambda post: roles_on(post.blog).around(post)):
            yield _hit(source, row, context, labels or {})


def texts_at(
    index: CorpusIndex, places: pa.Table, roles: Callable[[Post], BlogRoles] | None = None
) -> Iterator[tuple[PlacedTokens, dict[str, Any]]]:
    """Each row of a table of `places_of`, with its text. This reads the texts."""

    @lru_cache(maxsize=64)
    def texts(shard: int, identifier: str) -> list[Text]:
        post = index.snapshot.get(identifier, shard)
        assert post is not None
        return separate(text_of(post, roles(post) if roles else None))

    @lru_cache(maxsize=64)
    def placed(shard: int, identifier: str, place: int) -> PlacedTokens:
        return PlacedTokens(texts(shard, identifier)[place])

    posts = index.values_at("post", numbers(places["text"])).to_pylist()
    for post, row in zip(posts, places.to_pylist(), strict=True):
        yield placed(row["shard"], post, row["place"]), row


def label_of(source: PlacedTokens, row: dict[str, Any], labels: Mapping[HitId, str]) -> str | None:
    """The label of a hit's characters, or else that of its target."""
    label = labels.get(source.places.hit_id(*source.span(row)))
    if label or row["target"] < 0:
        return label
    (target,) = source.tokens(row["target"], row["target"])
    return labels.get(source.places.hit_id(target.start, target.start + len(target.word)))


def citation_of(text: Text) -> str:
    """The writer, title, blog, date, address and day of capture, as far as they are known."""
    post, date = text.post, (text.source.date or "")[:10]
    title = f"“{post.title}”" if post.title else "an untitled post"
    captured = post.provenance.time[:10] if post.provenance else ""
    parts = [
        text.source.author or "Anonymous",
        title if text.kind == "post" else f"{text.type} on {title}",
        post.blog_title or post.blog,
        date or "no date",
        text.url,
    ]
    source = _one_line(", ".join(filter(None, parts)))
    # Only the post's capture is known. A comment that is younger came with a later one.
    is_known = captured and (text.kind == "post" or date <= captured)
    return f"{source} (captured {captured})" if is_known else source


def _hit(source: PlacedTokens, row: dict[str, Any], context: int | str, labels: ShownLabels) -> Hit:
    text, content = source.text, source.places.content
    tokens = source.tokens(row["first"], row["last"])
    start, end = source.span(row)
    if isinstance(context, int):
        width = context
        first, last = 0, len(content)
    else:
        width = _MOST_OF_A_SENTENCE
        first, last = tokens[0].sentence[0], tokens[-1].sentence[1]
    reach = 2 * width  # leaves room for white space that is folded
    left = _one_line(content[max(first, start - reach) : start])
    return Hit(
        left=left[max(0, len(left) - width) :],
        match=_one_line(content[start:end]),
        right=_one_line(content[end : min(last, end + reach)])[:width],
        id=text.id,
        kind=text.kind,
        date=text.source.date,
        language=text.source.language,
        blog=text.post.blog,
        url=text.url,
        modified_later=modified_later(text),
        doubtful_date=has_doubtful_date(text),
        quoted=any(token.is_quoted for token in tokens),
        post=text.post.id,
        start=start,
        end=end,
        hit=str(source.places.hit_id(start, end)),
        author=text.source.author,
        role=text.turn.role,
        title=text.post.title,
        citation=citation_of(text),
        labels={name: label_of(source, row, given) for name, given in labels.items()},
    )


def _one_line(text: str) -> str:
    return _BLANKS.sub(" ", unicodedata.normalize("NFC", text))
