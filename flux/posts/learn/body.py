"""Learns where a theme puts the body, from posts whose true body is known (wrapper induction).

Elements are ranked by how well their text matches the true body. The best ones suggest XPath rules.
Each is tried in the real extractor, so a rule is returned only if it is known to do better.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import itemgetter
from statistics import mean
from typing import NamedTuple

import tomli_w

from extract.fields.last_resort import LAST_RESORT
from extract.fields.locate import GENERIC
from extract.markup.document import Document
from extract.markup.tree import Element
from extract.model import Body, paragraphs
from extract.page import extract_document
from extract.rules import load_rules
from flux.posts.learn.element_paths import ANCESTORS, name_tests, paths_to
from flux.text.words import tokens

RULE = "learnt"
_LEAST_WORDS = 10
_LEAST_GAIN = 0.02  # in F1 over words, on average
_LEAST_SCORE = 0.8  # the mean F1 that a rule must beat in any case
_TEASER_RATIO = 1.5  # how much longer than the true body a page's is, if the true one is a teaser
_NOISE = 0.01  # of an example's words, which a rule may lose
_FEWEST_FOR_POSITIONS = 3  # examples, to show that such a body keeps its place
_CONTAINERS = {"div", "section", "article", "main", "td", "span", "font", "center"}
_FURNITURE = {"h1", "header", "footer", "aside", "form"}
_INVISIBLE = {"script", "style", "noscript", "template"}
_EXCERPT = re.compile(r"(…|\.\.\.)\]|(…|\.\.\.)\s*(continue reading|read more|weiterlesen)", re.I)


class _Score(NamedTuple):
    """How well an extracted body matches the true one, in words."""

    f1: float
    recall: float
    continues_truth: bool  # a known theme's body begins with the true one, and is far longer


class _Example:
    """A page with its true body.

    For each element, `size` counts its words, and `true` those that seem to be from the true body:
    a word does if it follows the same word as it does there.
    """

    def __init__(self, page: Document, url: str, words: list[str]) -> None:
        self.page, self.root, self.url = page, page.root, url
        self.words, self.opening = Counter(words), words[:_LEAST_WORDS]
        self.size: Counter[Element] = Counter()
        self.true: Counter[Element] = Counter()
        pairs = set(pairwise(words))
        for element in reversed(list(self.root.iter())):
            if element.tag in _INVISIBLE:
                continue
            for text_run in map(tokens, filter(None, [element.text, *(c.tail for c in element)])):
                self.size[element] += len(text_run)
                self.true[element] += sum(1 for pair in pairwise(text_run) if pair in pairs)
                if text_run and text_run[0] in self.words:  # the first word follows none
                    self.true[element] += 1
            parent = element.getparent()
            if parent is not None:
                self.size[parent] += self.size[element]
                self.true[parent] += self.true[element]

    def likeliest(self) -> list[Element]:
        """The containers that hold the true body and least else, innermost first."""
        wanted = self.words.total()

        def fit(element: Element) -> float:
            # Half the F1 of the element's words against the true body's.
            return min(self.true[element], wanted) / (self.size[element] + wanted)

        return sorted((e for e in self.true if e.tag in _CONTAINERS), key=fit, reverse=True)[:3]

    def score(self, *rule_texts: str) -> _Score:
        post = extract_document(self.page, self.url, rules=load_rules(rule_texts))
        found = tokens(post.text)
        common, wanted = (Counter(found) & self.words).total(), self.words.total()
        known = post.rules.get("body") not in (GENERIC, LAST_RESORT)
        starts_alike = found[:_LEAST_WORDS] == self.opening
        return _Score(
            f1=2 * common / (len(found) + wanted),
            recall=common / wanted,
            continues_truth=known and starts_alike and len(found) > _TEASER_RATIO * wanted,
        )


def learn_rules(examples: Iterable[tuple[Document, str, Body]]) -> str | None:
    """Rules, in TOML, that find the body better than the built-in ones; None if there are none.

    An example is a page, its URL, and the post's body as the API or a feed gives it.
    """
    usable = list(_usable_examples(examples))
    before = [example.score() for example in usable]
    if not usable or _mean_f1(before) > 1 - _LEAST_GAIN:
        return None
    if all(score.continues_truth for score in before):
        return None  # the "true" bodies are teasers
    best, to_beat = None, max(_LEAST_SCORE, _mean_f1(before) + _LEAST_GAIN)
    for rules in _proposals(usable):
        after = [example.score(rules) for example in usable]
        loses = any(
            new.recall < old.recall - _NOISE for old, new in zip(before, after, strict=True)
        )
        if not loses and _mean_f1(after) > to_beat:
            best, to_beat = rules, _mean_f1(after)
    return best


def _mean_f1(scores: list[_Score]) -> float:
    return mean(score.f1 for score in scores)


def _usable_examples(examples: Iterable[tuple[Document, str, Body]]) -> Iterator[_Example]:
    """The examples with a whole true body. An excerpt would teach a rule that cuts posts short."""
    for page, url, body in examples:
        text = "\n".join(paragraphs(body))
        words = tokens(text)
        is_excerpt = _EXCERPT.search(text[-300:]) or text.endswith(("…", "..."))
        if len(words) >= _LEAST_WORDS and not is_excerpt and not page.error:
            yield _Example(page, url, words)


def _proposals(examples: list[_Example]) -> Iterator[str]:
    """Rule files whose path finds one element in every example, the likeliest first."""
    ranked = [pair for example in examples for pair in enumerate(example.likeliest())]
    ranked.sort(key=itemgetter(0))  # every example's best element comes before any second best
    tried: set[tuple[Element, ...]] = set()
    reach = ANCESTORS if len(examples) >= _FEWEST_FOR_POSITIONS else 0
    for path in dict.fromkeys(path for _, element in ranked for path in paths_to(element, reach)):
        matches = [example.root.xpath(path) for example in examples]
        bodies = tuple(found[0] for found in matches if len(found) == 1)
        if len(bodies) < len(examples) or bodies in tried:
            continue
        tried.add(bodies)
        rules = {"body": [{"name": RULE, "xpath": path}]}
        yield tomli_w.dumps(rules)
        steps = _clutter(examples, bodies)
        if steps:
            clutter = [{"name": RULE, "xpath": f"{path}{step}"} for step in steps]
            yield tomli_w.dumps(rules | {"clutter": clutter})


def _clutter(examples: list[_Example], bodies: tuple[Element, ...]) -> list[str]:
    """XPath steps to what several pages show inside the body, and no true body contains."""
    foreign: Counter[str] = Counter()
    genuine: set[str] = set()
    for example, body in zip(examples, bodies, strict=True):
        found = set()
        for element in body.iterdescendants():
            steps = {f"//{test}" for test in name_tests(element)}
            if element.tag in _FURNITURE and element.getparent() is body:
                steps.add(f"/{element.tag!s}")
            is_mostly_true = example.true[element] > example.size[element] / 2
            if is_mostly_true:
                genuine |= steps
            elif example.size[element]:
                found |= steps
        foreign.update(found)
    return sorted(step for step, pages in foreign.items() if pages >= 2 and step not in genuine)
