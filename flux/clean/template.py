"""A blog's template, as far as it got into the bodies: signatures, calls to subscribe, notices.

A block is template if it recurs in posts that otherwise have nothing in common. Copies of one post
are thus no evidence. Recurring blocks leave a post from its two ends; from the middle only if they
read like an appeal or an advertisement, since recipes and reports repeat real sentences there.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import takewhile
from typing import NamedTuple

from extract.model import Node, Post, paragraphs
from flux.clean.minhash import shingles
from flux.text.words import count_words

_FEWEST_POSTS = 4  # unrelated posts in which a block must recur
_FEWEST_FOR_APPEAL = 3
_SHARE = 0.3  # of the blog's posts, in which it must recur too...
_ENOUGH = 20  # ...unless it is in so many: large blogs change their signature over the years
_SENTENCE = 5  # words; a shorter block may be a label, such as "Ingredients:", or a reply
_SIGN_OFF_SHARE, _SIGN_OFF_FEWEST = 0.6, 6  # for such a block that ends the post
_OWN_SHARE = 0.2  # of a post's words, which must be its own if it is to count as unrelated
_ALIKE, _OWN_ALIKE = 0.7, 0.4  # similarity of two posts, or of their own text, that relates them
_MOST_READ = 200  # posts that are read for one block; if they are all related, the rest will be
KEY_SIZE = 8
_APPEAL = re.compile(
    r"subscrib|newsletter|follow (me|us)|share this|advertis|sponsored|affiliate|patreon"
    r"|donat(e|ion)|abonn|werbung|\banzeige\b|\bspenden?\b|suscr[ií]b|publici(t[éy]|dad)"
    r"|pubblicità|iscriviti|inscreva|подпис|реклама|订阅|購読|©|rights reserved",
    re.IGNORECASE,
)


class _Block(NamedTuple):
    """A top-level node of a body, such as a paragraph or a list."""

    key: bytes  # a hash of `text`
    text: str
    node: Node

    @property
    def is_label(self) -> bool:
        return self.node.kind == "heading" or count_words(self.text) < _SENTENCE

    @property
    def is_appeal(self) -> bool:
        return bool(_APPEAL.search(self.text))


def _blocks(post: Post) -> list[_Block]:
    blocks = []
    for node in post.body:
        text = " ".join(" ".join(paragraphs((node,))).split())
        key = blake2b(text.encode(), digest_size=KEY_SIZE).digest()
        blocks.append(_Block(key, text, node))
    return blocks


def block_keys(post: Post) -> list[bytes]:
    """A hash of each of the post's blocks, once."""
    return list(dict.fromkeys(block.key for block in _blocks(post)))


LazyPost = tuple[
    list[bytes], Callable[[], Post]
]  # a post's `block_keys`, and a function to load it


@dataclass(frozen=True, slots=True)
class Template:
    """The blocks that recur in a blog, and those of them that most of its posts have."""

    recurring: frozenset[bytes] = frozenset()
    habitual: frozenset[bytes] = frozenset()

    def remove_from(self, post: Post) -> Post:
        """`post` without the template. `rules["template"]` says what went."""
        if not self.recurring:
            return post
        blocks = _blocks(post)
        places = self._template_positions(blocks)
        if not places:
            return post
        body = tuple(block.node for n, block in enumerate(blocks) if n not in places)
        removed = " | ".join(_shortened(blocks[n].text) for n in sorted(places))
        return replace(post, body=body, rules={**post.rules, "template": removed})

    def _template_positions(self, blocks: list[_Block]) -> set[int]:
        def recurs(place: int) -> bool:
            return blocks[place].key in self.recurring

        def is_removable(place: int) -> bool:
            """A short block or a heading may recur and still be the author's text."""
            block = blocks[place]
            return not block.is_label or (block.is_appeal and block.node.kind != "heading")

        def is_sign_off(place: int) -> bool:
            block = blocks[place]
            return is_removable(place) or block.is_appeal or block.key in self.habitual

        places = range(len(blocks))
        head = list(takewhile(recurs, places))
        while head and not is_removable(head[-1]):  # a label belongs to the text below it
            head.pop()
        tail = list(takewhile(recurs, reversed(places)))
        if not any(map(is_sign_off, tail)):
            tail = []
        appeals = [n for n in places if recurs(n) and blocks[n].is_appeal and is_removable(n)]
        return {*head, *tail, *appeals}


def _shortened(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:79]}…"


@dataclass(slots=True)
class BlockCounts:
    """In how many posts each block occurs. Rare ones are forgotten when memory runs short."""

    posts: int = 0
    counts: Counter[bytes] = field(default_factory=Counter)
    capacity: int = 100_000  # blocks

    def add(self, keys: list[bytes]) -> None:
        if keys:
            self.posts += 1
        self.counts.update(keys)
        if len(self.counts) > self.capacity:
            median = sorted(self.counts.values())[len(self.counts) // 2]
            self.counts = Counter({key: n for key, n in self.counts.items() if n > median})

    def learn(self, posts: Iterable[LazyPost]) -> Template:
        """The template of the posts that were added. Loads only a few with frequent blocks."""
        needed = min(_ENOUGH, _SHARE * self.posts)
        frequent = {key for key, n in self.counts.items() if n >= max(needed, _FEWEST_FOR_APPEAL)}
        recurring = _in_unrelated_posts(frequent, posts) if frequent else set()
        most = max(_SIGN_OFF_FEWEST, _SIGN_OFF_SHARE * self.posts)
        habitual = {key for key in recurring if self.counts[key] >= most}
        return Template(frozenset(recurring), frozenset(habitual))


class _Occurrence(NamedTuple):
    """A post that has a frequent block, reduced to what tells whether another is related to it."""

    title: str | None
    whole: frozenset[int]  # the three-word sequences of its text
    own: frozenset[int]  # those of the text outside frequent blocks

    def is_related_to(self, other: "_Occurrence") -> bool:
        return (
            (self.title is not None and self.title == other.title)
            or _overlap(self.whole, other.whole) >= _ALIKE
            or _overlap(self.own, other.own) >= _OWN_ALIKE
        )


def _overlap(one: frozenset[int], other: frozenset[int]) -> float:
    """The exact Jaccard similarity: an estimate would decide a whole blog's template by chance."""
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)


def _in_unrelated_posts(frequent: set[bytes], posts: Iterable[LazyPost]) -> set[bytes]:
    """The `frequent` blocks that occur in enough posts that are unrelated to each other."""
    unconfirmed: dict[bytes, list[_Occurrence]] = {key: [] for key in frequent}
    posts_read: Counter[bytes] = Counter()
    for keys, load_post in posts:
        to_check = {key for key in keys if key in unconfirmed and posts_read[key] < _MOST_READ}
        if not to_check:
            continue
        posts_read.update(to_check)
        post = load_post()
        blocks = _blocks(post)
        own_text = " ".join(block.text for block in blocks if block.key not in frequent)
        occurrence = _occurrence(post, own_text)
        for key, block in {block.key: block for block in blocks if block.key in to_check}.items():
            unrelated = unconfirmed[key]
            if occurrence and not any(map(occurrence.is_related_to, unrelated)):
                unrelated.append(occurrence)
            needed = _FEWEST_FOR_APPEAL if block.is_appeal else _FEWEST_POSTS
            if len(unrelated) >= needed:
                del unconfirmed[key]
        if not unconfirmed:
            break
    return frequent - unconfirmed.keys()


def _occurrence(post: Post, own_text: str) -> _Occurrence | None:
    """None if the post has too little text of its own to count as evidence."""
    text = post.text
    if count_words(own_text) < _OWN_SHARE * count_words(text):
        return None
    whole, own = shingles(text), shingles(own_text)
    return _Occurrence(post.title, whole, own) if whole and own else None
