"""Selecting by the figures that describe a whole blog, as in `--where 'posts_a_month<10'`."""

from dataclasses import dataclass, fields
from typing import Any

from flux.corpus.blog_descriptions import FIGURES, BlogDescription, described_blogs, spelt
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.selection import Condition, Selection


class _StringSet(frozenset[str]):
    """A set as the value of a field. Unlike a tuple it keeps its hash, so it may be large."""


@dataclass(frozen=True, kw_only=True)
class _SelectionOfBlogs(Selection):
    """A selection in which the clauses on `figures` have been turned into the `blogs` they mean."""

    figures: _StringSet
    blogs: _StringSet

    @property
    def conditions(self) -> list[Condition]:
        others = (each for each in super().conditions if each.facet not in self.figures)
        return [*others, Condition("blog", self.blogs.__contains__)]


def with_described_blogs(selection: Selection, snapshot: Snapshot) -> Selection:
    """`selection`, with the blogs looked up that its clauses on figures describe."""
    figures = _StringSet(figure_columns(snapshot))
    tests = [each for each in selection.conditions if each.facet in figures]
    if not tests:
        return selection
    described = described_blogs(snapshot).items()
    blogs = _StringSet(url for url, blog in described if all(_meets(blog, test) for test in tests))
    return _SelectionOfBlogs(**_filters(selection), figures=figures, blogs=blogs)


def without_described_blogs(selection: Selection) -> Selection:
    """The filters alone, as a receipt states them."""
    return Selection(**_filters(selection))


def figure_columns(snapshot: Snapshot) -> list[str]:
    """The figures, but for any whose name the makers have given to a column of their own."""
    return [name for name in FIGURES if name not in snapshot.curation.columns]


def _filters(selection: Selection) -> dict[str, Any]:
    return {each.name: getattr(selection, each.name) for each in fields(Selection)}


def _meets(blog: BlogDescription, condition: Condition) -> bool:
    value = getattr(blog, condition.facet)
    spellings = () if value is None else (str(value), spelt(value))  # 3.0, and 3
    return any(map(condition.accepts, spellings)) != condition.negated
