"""Learns where a theme puts the text and what it sets around it, by comparing the blog's pages.

No true values are needed, so this also serves a blog without a feed. Long posts show the place, and
short or empty ones are then read from there.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from extract.body.density import prose_length, text_length
from extract.comments.thread import Thread
from extract.fields.edges import edge_shapes
from extract.fields.locate import GENERIC, locate_body
from extract.fields.source import Source
from extract.habits import Habits
from extract.markup.tree import Element
from extract.rules import TITLE
from flux.posts.learn.element_paths import name_tests, paths_to
from flux.posts.learn.sample import SamplePage

_FEWEST = 3  # pages, to show that what they share is no chance
_MOST_OF_THE_TEXT = 0.6
_SHARE = 0.8  # of the pages, which must have a place or a line


def learn_place(pages: Sequence[SamplePage], habits: Habits) -> Habits:
    """`habits`, with the XPath of the box in which most pages have their densest text."""
    guessed = [page for page in pages if page.read(habits).rules.get("body") == GENERIC]
    texts = Counter(page.read(habits).body for page in guessed)
    # A text that two posts share is the sidebar's.
    own = (page for page in guessed if texts[page.read(habits).body] == 1)
    boxes = {page: _text_box(box) for page in own for box in _body_boxes(page.source_with(habits))}
    if len(boxes) < _FEWEST:
        return habits
    longest_first = sorted(boxes.values(), key=prose_length, reverse=True)
    best, most_hits = "", (len(boxes) - 1) // 2
    for path in dict.fromkeys(path for box in longest_first[:_FEWEST] for path in paths_to(box)):
        matches = {page: page.page.root.xpath(path) for page in pages}
        counts = [len(found) for found in matches.values()]
        hits = sum(1 for page, box in boxes.items() if matches[page] == [box])
        if hits > most_hits and max(counts) == 1 and sum(counts) >= _SHARE * len(pages):
            best, most_hits = path, hits
    return replace(habits, place=best)


def learn_edges(pages: Sequence[SamplePage], habits: Habits) -> Habits:
    """`habits`, with the shapes of the lines that stand above or below nearly every text."""
    shapes: Counter[str] = Counter()
    for page in pages:
        source = page.source_with(habits)
        title = page.read(habits).title or ""
        for box in _body_boxes(source):
            headings = (h for h in box.iter("h1", "h2", "h3") if title in "".join(h.itertext()))
            heading = next(headings, None) if title else None
            if heading is not None:
                source.index.mark(TITLE, heading)
            if heading is not None or habits.place:
                shapes.update(edge_shapes(box, source, ()))
    least = max(_FEWEST, _SHARE * len(pages))
    return replace(habits, edges=frozenset(shape for shape, n in shapes.items() if n >= least))


def _text_box(guess: Element) -> Element:
    """The innermost named box around most of the paragraphs. A guess may take in a sidebar too."""
    lengths: Counter[Element | None] = Counter()
    for paragraph in guess.iter("p"):
        lengths[paragraph.getparent()] += text_length(paragraph)
    for parent, length in lengths.most_common(1):
        if parent is not None and length > _MOST_OF_THE_TEXT * lengths.total():
            boxes = (parent, *parent.iterancestors())
            return next(box for box in boxes if box is guess or any(name_tests(box)))
    return guess


def _body_boxes(source: Source) -> list[Element]:
    """The first box of the body, if the page has one."""
    located = locate_body(source, Thread(source).everything)
    return located.parts[:1] if located else []
