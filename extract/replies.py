"""Who answers whom in a whole thread, and which comments the post's author wrote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from string import digits
from typing import NamedTuple
from unicodedata import east_asian_width, normalize

from extract.model import Comment, Post, marked_paragraphs, parent_positions

_LONGEST_NAME = 60
_AT = re.compile(r"(?<![A-Za-z0-9/@])@ ?(?=\w)")  # not in an e-mail address or a URL
_LONGEST_GREETING = 50
_NAMES_BEFORE_A_LINE = re.compile(r"([^:：.!?@]{1,40}(?=[:：])|[^,，:：.!?@]{1,40})([:：,，])")
_CLAUSE = re.compile(r"([^,.:;!?()]+)[,.:;!?(]")
_JOINTS = re.compile(r"[\s._-]+")


def with_replies(post: Post) -> Post:
    """`post` with each comment's `parent`, `depth`, `by_author` and addressees settled."""
    if not (comments := post.comments):
        return post
    parents = parent_positions(comments)
    own = {post.author, *post.authors, *(c.author for c in comments if c.by_author)}
    authors = {_folded(name) for name in own if name}
    speakers = _Speakers(comments, authors)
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


class _Mention(NamedTuple):
    names: Iterable[str]  # the folded names that it could be, the longest first
    is_pointed: bool  # as `@Ann` and `Ann:` are, and `Thanks, Ann!` is not


class _Speakers:
    """The comments of a thread, by their authors' whole names and first names."""

    def __init__(self, comments: Sequence[Comment], post_authors: set[str]) -> None:
        self._post_authors = post_authors
        self._by_name: dict[str, list[Comment]] = defaultdict(list)
        for comment in comments:
            if comment.type == "comment" and comment.id and (name := comment.author):
                forms = (name, name.partition(" ")[0], name.rstrip(digits) or name)
                for form in set(map(_folded, forms)):
                    self._by_name[form].append(comment)

    def addressed_by(self, reply: Comment, parent: Comment | None) -> Iterator[int]:
        """For each person whom the reply addresses by name, the comment that it answers."""
        if reply.type != "comment":
            return
        for mention in _mentions(reply):
            named = self._named(mention.names, reply, parent)
            # Who thanks the post's author means the post, and not the author's last comment.
            if named and named.id and (mention.is_pointed or not self._wrote_post(named)):
                yield named.id

    def _wrote_post(self, comment: Comment) -> bool:
        return _folded(comment.author or "") in self._post_authors

    def _named(
        self, names: Iterable[str], reply: Comment, parent: Comment | None
    ) -> Comment | None:
        """The parent if it is by the person named, or else that person's last comment so far."""
        for name in filter(self._by_name.__contains__, names):
            # WordPress numbers comments as they arrive, whatever their order on the page.
            earlier = [c for c in self._by_name[name] if (c.id or 0) < (reply.id or 0)]
            people = {_folded(c.author or ""): c for c in sorted(earlier, key=lambda c: c.id or 0)}
            people.pop(_folded(reply.author or ""), None)
            if parent and _folded(parent.author or "") in people:
                return parent
            if name in people or len(people) == 1:
                return people.get(name) or people.popitem()[1]
        return None


def _mentions(comment: Comment) -> Iterator[_Mention]:
    """The places outside quotations and listings at which a comment may address someone."""
    paragraphs = marked_paragraphs(comment.body)
    own = (each.text for each in paragraphs if not (each.is_quoted or each.is_code))
    for number, line in enumerate("\n".join(own).replace("＠", "@").splitlines()):
        if names := _NAMES_BEFORE_A_LINE.match(line):
            for name in names[1].split(","):
                yield _Mention([_folded(name)], is_pointed=names[2] in ":：")
        if number == 0:
            yield from _greetings(line)
        for at in _AT.finditer(line):
            rest = line[at.end() : at.end() + _LONGEST_NAME]
            yield _Mention(_possible_names(rest), is_pointed=True)


def _greetings(line: str) -> Iterator[_Mention]:
    """The capitalised ends of the first clauses, as in `Hola Ana,` and `Fixed, thanks Ben!`."""
    for clause in _CLAUSE.findall(f"{line}."[:_LONGEST_GREETING]):
        words = clause.split()
        starts = [start for start, word in enumerate(words) if word[0].isupper()]
        yield _Mention([_folded("".join(words[start:])) for start in starts], is_pointed=False)


def _possible_names(mention: str) -> Iterator[str]:
    """The mention up to each end of a word, the longest first."""
    for end in range(len(mention), 0, -1):
        last, following = mention[end - 1], mention[end : end + 1]
        if not following.isalnum() or east_asian_width(last) == "W":
            yield _folded(mention[:end])


def _folded(name: str) -> str:
    """`Anna Berg`, `anna.berg` and `AnnaBerg` are one name."""
    return _JOINTS.sub("", normalize("NFKC", name).casefold()) or name
