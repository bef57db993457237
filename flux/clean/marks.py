"""Marks spam, adult and shop-like posts and sites, by their text, tags and links.

marks.toml lists the phrases and hosts that are typical of each topic, such as gambling, and the
phrases of a sales pitch. A post's mark comes with its evidence, so that users can check it.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from extract.model import Post
from flux.text.words import count_words, tokens

_PITCH = "pitch"
_SUSPECT_SITE = 1 / 3  # share of marked posts, from which a trace is enough to mark another
_MARKED_SITE = 0.8  # from which all are; below it, a real blog may have been broken into
_FEWEST_POSTS = 3
_HOST = re.compile(r"https?://(?:www\.)?([^/:?#]+)")
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[$€£₽円元]|(?:EUR|USD|CHF|руб)\b)")
_CHECKOUT_LINK = re.compile(
    r"add[-_]to[-_]cart|/(?:cart|checkout|warenkorb)\b|amzn\.to/|/dp/.*[?&]tag="
)


class _Topic(NamedTuple):
    mark: str
    name: str
    hosts: list[str]


class _Phrase(NamedTuple):
    words: list[str]
    topic: str  # its name, or `_PITCH`
    spelling: str


class _Lexicon(NamedTuple):
    topics: list[_Topic]
    by_first_word: dict[str, list[_Phrase]]  # the longest phrase first


class _Signs(NamedTuple):
    """The signs of one topic in a post. As a string, they are the evidence that users see."""

    topic: _Topic
    phrases: Counter[str]
    density: float  # occurrences of the phrases, per word of the post
    pitch: Counter[str]  # phrases that urge the reader to buy
    hosts: list[str]  # linked hosts that are typical of the topic
    offers: int  # prices, and links to a checkout

    @property
    def convincing(self) -> bool:
        # Distinct signs count, as one phrase may be repeated innocently. Hosts add two at most.
        variety = len(self.phrases) + min(len(self.hosts), 2)
        if self.topic.mark == "shop":
            return self.offers > 0 and variety >= 3 and self.density >= 0.01
        if self.topic.mark == "adult":
            return variety >= 5 and self.density >= 0.03
        # Spam is dropped by default, so writing about its topics must not be enough.
        # The post must also sell: a link to such a host weighs as much as two phrases of a pitch.
        sales_score = len(self.pitch) + 2 * len(self.hosts)
        is_selling = sales_score >= 3 or (bool(self.hosts) and variety >= 6)
        return is_selling and variety >= 3 and self.density >= 0.02

    def __str__(self) -> str:
        counted = [*self.phrases.most_common(5), *self.pitch.most_common(3)]
        words = ", ".join(f"{phrase} ×{count}" for phrase, count in counted)
        links = f"; links to {', '.join(self.hosts[:3])}" if self.hosts else ""
        return f"{self.topic.name}: {words}{links}"


def own_marks(post: Post) -> dict[str, str]:
    """The marks that the post earns by itself, each with its evidence."""
    return {signs.topic.mark: str(signs) for signs in _signs(post) if signs.convincing}


class SiteMark(NamedTuple):
    """A mark that so many posts of a blog have that it is given to the site."""

    mark: str
    evidence: str
    on_all: bool  # else only on the posts that have a trace of it


@dataclass(slots=True)
class BlogMarks:
    """Learns from all posts of a blog what kind of site it is."""

    posts: int = 0
    marked: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def add(self, own: dict[str, str], *, has_body: bool) -> None:
        if has_body:
            self.posts += 1
        if own:
            self.marked.update(own.keys())
            self.examples = own | self.examples

    def of_the_site(self) -> tuple[SiteMark, ...]:
        return tuple(
            SiteMark(
                mark,
                f"{count} of the site's {self.posts} posts, such as {self.examples[mark]}",
                on_all=count >= self.posts * _MARKED_SITE,
            )
            for mark, count in sorted(self.marked.items())
            if count >= max(_FEWEST_POSTS, self.posts * _SUSPECT_SITE)
        )


def with_marks(post: Post, own: dict[str, str], site: tuple[SiteMark, ...]) -> Post:
    """`post` with the evidence against it, or against its site, in `marks`."""
    traces = {signs.topic.mark for signs in _signs(post)} if site else set()
    marks = {mark: evidence for mark, evidence, on_all in site if on_all or mark in traces} | own
    return replace(post, marks=marks) if marks else post


def _signs(post: Post) -> Iterator[_Signs]:
    text = "\n".join([post.title or "", post.prose, *post.categories, *post.tags])
    found = _find_phrases(tokens(text))
    for topic in _lexicon().topics:
        phrases = found.get(topic.name)
        if not phrases:
            continue
        hosts = [host for host in _other_hosts(post) if any(part in host for part in topic.hosts)]
        pitch = found.get(_PITCH, Counter()) if topic.mark == "spam" else Counter()
        checkout_links = [link for link in post.links if _CHECKOUT_LINK.search(link)]
        offers = len(_PRICE.findall(text)) + len(checkout_links)
        density = phrases.total() / max(count_words(text), 1)
        yield _Signs(topic, phrases, density, pitch, hosts, offers)


def _other_hosts(post: Post) -> list[str]:
    matches = (_HOST.match(link) for link in post.links)
    hosts = {match[1].lower() for match in matches if match}
    own = _HOST.match(post.blog or post.url or "")
    return sorted(hosts - {own[1]} if own else hosts)


def _find_phrases(words: list[str]) -> dict[str, Counter[str]]:
    """For each topic, how often each of its phrases occurs. The longest match counts."""
    index = _lexicon().by_first_word
    found: dict[str, Counter[str]] = {}
    ends: dict[str, int] = {}
    for start in [place for place, word in enumerate(words) if word in index]:
        for parts, name, phrase in index[words[start]]:
            end = start + len(parts)
            if words[start:end] == parts and end > ends.get(name, 0):
                found.setdefault(name, Counter())[phrase] += 1
                ends[name] = end
    return found


@cache
def _lexicon() -> _Lexicon:
    data = tomllib.loads((files("flux.clean") / "marks.toml").read_text("utf-8"))
    topics = [_Topic(entry["mark"], entry["name"], entry["hosts"]) for entry in data["subject"]]
    lists = {entry["name"]: entry["phrases"] for entry in data["subject"]} | {_PITCH: data["pitch"]}
    phrases = [_Phrase(tokens(text), name, text) for name in lists for text in lists[name]]
    by_first_word: dict[str, list[_Phrase]] = {}
    for phrase in sorted(phrases, key=lambda phrase: len(phrase.words), reverse=True):
        by_first_word.setdefault(phrase.words[0], []).append(phrase)
    return _Lexicon(topics, by_first_word)
