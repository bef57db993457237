"""Who answers whom in a whole thread, and which comments the post's author wrote."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from unicodedata import east_asian_width, normalize

from extract.model import Comment, Post, marked_paragraphs, parent_positions

_LONGEST_NAME = 60
_AT = re.compile(r"(?<![A-Za-z0-9/@])@ ?(?=\w)")  # not in an e-mail address or a URL
_JOINTS = re.compile(r"[\s._-]+")


def with_replies(post: Post) -> Post:
    """`post` with each comment's `parent`, `depth`, `by_author` and addressees settled."""
    if not (comments := post.comments):
        return post
    parents = parent_positions(comments)
    own = {post.author, *post.authors, *(c.author for c in comments if c.by_author)}
    authors = {_folded(name) for name in own if name}
    speakers = _Speakers(comments)
    present = {None, 0, *(comment.id for comment in comments)}
    settled = []
    for comment, position, depth in zip(comments, parents, _depths(parents), strict=True):
        parent = None if position is None else comments[position]
        is_named = comment.type != "pingback" and _folded(comment.author or "") in authors
        addressees = tuple(dict.fromkeys(speakers.addressed_by(comment, parent)))
        is_orphaned = (comment.parent or comment.addressee) not in present
        settled.append(
            replace(
                comment,
                parent=parent.id if parent else None,
                depth=depth,
                by_author=comment.by_author or is_named,
                addressee=addressees[0] if addressees else None,
                addressees=addressees,
                orphaned=comment.orphaned or is_orphaned,
            )
        )
    return replace(post, comments=tuple(settled))


def _depths(parents: list[int | None]) -> list[int]:
    depths: dict[int | None, int] = {None: 0}
    for start in range(len(parents)):
        path = [start]
        while (above := parents[path[-1]]) not in depths:
            assert above is not None
            path.append(above)
        for position in reversed(path):
            depths[position] = depths[parents[position]] + 1
    return [depths[position] for position in range(len(parents))]


class _Speakers:
    """The comments of a thread, by their authors' whole names and first names."""

    def __init__(self, comments: Sequence[Comment]) -> None:
        self._by_name: dict[str, list[Comment]] = defaultdict(list)
        for comment in comments:
            if comment.type == "comment" and comment.id and (name := comment.author):
                for form in {_folded(name), _folded(name.partition(" ")[0])}:
                    self._by_name[form].append(comment)

    def addressed_by(self, reply: Comment, parent: Comment | None) -> Iterator[int]:
        """For each `@name` in the reply that fits one person, the comment that it answers."""
        for mention in _mentions(reply):
            if number := self._named(mention, reply, parent):
                yield number

    def _named(self, mention: str, reply: Comment, parent: Comment | None) -> int | None:
        """The parent if it is by the person named, or else that person's last comment so far."""
        own = _folded(reply.author or "")
        for name in _possible_names(mention):
            # WordPress numbers comments as they arrive, whatever their order on the page.
            earlier = [c for c in self._by_name.get(name, ()) if (c.id or 0) < (reply.id or 0)]
            people = {_folded(c.author or ""): c for c in sorted(earlier, key=lambda c: c.id or 0)}
            people.pop(own, None)
            if parent and _folded(parent.author or "") in people:
                return parent.id
            if name in people or len(people) == 1:
                return (people.get(name) or people.popitem()[1]).id
        return None


def _mentions(comment: Comment) -> Iterator[str]:
    """What follows each `@` outside quotations."""
    for text, quoted, _ in marked_paragraphs(comment.body):
        for at in () if quoted else _AT.finditer(text := text.replace("＠", "@")):
            yield text[at.end() : at.end() + _LONGEST_NAME]


def _possible_names(mention: str) -> Iterator[str]:
    """The mention up to each end of a word, the longest first."""
    for end in range(len(mention), 0, -1):
        last, following = mention[end - 1], mention[end : end + 1]
        if not following.isalnum() or east_asian_width(last) == "W":
            yield _folded(mention[:end])


def _folded(name: str) -> str:
    """`Anna Berg`, `anna.berg` and `AnnaBerg` are one name."""
    return _JOINTS.sub("", normalize("NFKC", name).casefold()) or name
