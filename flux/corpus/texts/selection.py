"""Which texts of a corpus a query, an export or a report covers."""

from __future__ import annotations

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple, get_args

from detect.urls import blog_key, host_key
from flux.corpus.blog_descriptions import FIGURES
from flux.corpus.texts.facets import FACETS, facets
from flux.corpus.texts.text import NUMBER_COLUMNS, Text, TextKind
from flux.corpus.texts.threads import Role, name_in
from flux.errors import UsageError
from flux.options import Options, option
from flux.text.keys import name_key

LABEL = "label:"  # begins the name of a column that holds the labels of hits
NAME_COLUMNS = ("author", "authors", "writer")  # those that name people

_BY_VALUE = ("tag", "category", "author", "signal")
_WHERE = re.compile(r"\s*([^=!<>\s][^=!<>]*?)\s*(!=|[<>]=?|=)(.*)", re.DOTALL)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CHOICES = {
    "kind": get_args(TextKind),
    "type": ("post", "comment", "pingback", "reaction"),
    **dict.fromkeys(("role", "reply_to_role"), get_args(Role)),
    **dict.fromkeys(("newcomer", "by_author", "doubtful_date"), ("true", "false")),
}
_NUMBER = re.compile(r"\s*-?\d+(\.\d+)?\s*")
_OF_TYPE = ("kind", "type")  # the columns that tell posts, comments and pingbacks apart
_OF_WRITER = ("author", "writer", "role")


class Condition(NamedTuple):
    """A text meets it if one of its values of a facet is accepted; if `negated`, if none is."""

    facet: str
    accepts: Callable[[str], bool]
    negated: bool = False
    asked: str = ""  # the values as the user named them, for a note if no text has any
    is_bound: bool = False  # it compares numbers

    @property
    def is_on_labels(self) -> bool:
        """Then it chooses among the hits of a query, and not among texts."""
        return self.facet.startswith(LABEL)


@dataclass(frozen=True, kw_only=True)
class Selection(Options):
    """A text must meet every condition that is set. Bad values raise `UsageError`.

    `since` and `until` take 2014, "2014-05" or "2014-05-31", and both ends are included. They
    leave out a text that has no date, or one too vague to tell. Of several values one must fit.
    """

    since: int | str | None = option(
        None,
        "Only from this year, month or day on, as in 2014-05.",
        metavar="DATE",
        label="From",
        example="2014 or 2014-05",
    )
    until: int | str | None = option(
        None, "Only up to the end of this year, month or day.", metavar="DATE", example="2020-12-31"
    )
    blog: tuple[str, ...] = option(
        (),
        "Only this blog, and those below its address.",
        metavar="ADDRESS",
        example="anna.example",
    )
    lang: tuple[str, ...] = option(
        (),
        "Only these languages, as in de,en.",
        split_at=", ",
        metavar="CODE",
        label="Languages",
        example="de, en",
    )
    kind: TextKind | None = option(  # noqa: RUF009
        None,
        "Only posts, or only comments.",
        choice_labels={None: "any", "post": "posts", "comment": "comments"},
    )
    tag: tuple[str, ...] = option(
        (), "Only posts with this tag, and their comments.", metavar="NAME"
    )
    category: tuple[str, ...] = option(
        (), "Only posts in this category, and their comments.", metavar="NAME"
    )
    author: tuple[str, ...] = option((), "Only texts by this author.", metavar="NAME")
    domain: tuple[str, ...] = option(
        (),
        "Only hosts that end like this, as in wordpress.com or at.",
        metavar="NAME",
        example="wordpress.com",
    )
    signal: tuple[str, ...] = option(
        (),
        "Only sites that send this signal, as in ai-train=no.",
        metavar="SIGNAL",
        example="ai-train=no",
    )
    by_author: bool | None = option(
        None,
        "Only the comments by the post's author, or only those by others.",
        label="Comments by",
        choice_labels={None: "anyone", True: "the post's author", False: "others"},
    )
    pingbacks: bool = option(True, "Leave out pingbacks, likes and reposts.")
    where: tuple[str, ...] = option(
        (),
        "Only texts with this value in a column; != for without; <, <=, > or >= for numbers.",
        metavar="NAME=VALUE",
        label="Any column",
        example="genre=diary",
    )
    # A name, until `resolve_selection` looks it up.
    subcorpus: str | Selection | None = option(None, "Only this subcorpus.", metavar="NAME")  # noqa: RUF009

    def __post_init__(self) -> None:
        super().__post_init__()
        since, until = _checked_date(self.since), _checked_date(self.until)
        if since and until and since[: len(until)] > until:
            raise UsageError(f"--since {since} is later than --until {until}.")
        values: dict[str, Any] = {"since": since, "until": until}
        if self.lang:
            from flux.text.language import check_language  # slow to load

            values["lang"] = tuple(map(check_language, self.lang))
        for clause in self.where:
            _parsed(clause)
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def described(self) -> str:
        """The filters on one line, for people."""
        return "; ".join(
            _described_filter(name, value)
            for layer in self.layers()
            for name, value in layer.as_values().items()
            if name != "subcorpus"
        )

    def without_names(self) -> Selection:
        """For the receipt of a pseudonymised export: any filter that can name a person is blank."""
        inner = self.subcorpus
        blank: dict[str, Any] = {name: ["…"] * len(getattr(self, name)) for name in _BY_VALUE}
        return replace(
            self,
            **blank,
            where=tuple(map(_without_name, self.where)),
            subcorpus=inner.without_names() if isinstance(inner, Selection) else inner,
        )

    def without_columns(self, columns: Collection[str]) -> Selection:
        """Without its own filters on these columns."""
        kept: dict[str, Any] = {"subcorpus": self.subcorpus}
        for name in self.own_options().keys() - {"subcorpus", "where"}:
            alone = Selection(**{name: getattr(self, name)})
            if not any(condition.facet in columns for condition in alone.conditions):
                kept[name] = getattr(self, name)
        where = tuple(clause for clause in self.where if _parsed(clause)[0] not in columns)
        return Selection(**kept, where=where)

    def names_people(self) -> bool:
        """Whether a resolved selection filters by the name of a writer."""
        return any(each.facet in NAME_COLUMNS for each in self.conditions)

    def layers(self) -> list[Selection]:
        """This selection, and those of the subcorpora that it narrows."""
        assert not isinstance(self.subcorpus, str), "the name has not been looked up"
        return [self, *(self.subcorpus.layers() if self.subcorpus else ())]

    @property
    def conditions(self) -> list[Condition]:
        return _conditions(self)

    @property
    def only_comments(self) -> bool:
        return any(each.kind == "comment" or each.by_author is not None for each in self.layers())

    def has(self, text: Text) -> bool:
        """Whether this post or comment is selected, judged by itself."""
        return text.type != "heading" and _meets(text, self.conditions)

    def holds_back(self, text: Text, whole_threads: bool = False) -> bool:
        """Whether a comment stays behind though its post is selected.

        It does so by !=, for its type, and unless `whole_threads` are wanted for its writer.
        """
        columns = _OF_TYPE if whole_threads else (*_OF_TYPE, *_OF_WRITER)
        binding = [each for each in self.conditions if each.negated or each.facet in columns]
        return not _meets(text, binding)

    def has_blog(self, blog: str) -> bool:
        """False if no text of this blog can be selected."""
        tests = (each for each in self.conditions if each.facet == "blog")
        return all(test.accepts(blog) != test.negated for test in tests)

    def has_date(self, date: str | None) -> bool:
        if not date:
            return not (self.since or self.until)
        first, last = _days(date)
        return (not self.since or first >= _days(self.since)[0]) and (
            not self.until or last <= _days(self.until)[1]
        )

    def _own_conditions(self) -> Iterator[Condition]:
        if self.since or self.until:
            yield Condition("period", self.has_date)
        if paths := tuple(map(blog_path, self.blog)):
            yield _naming("blog", self.blog, lambda blog: blog_path(blog).startswith(paths))
        if self.domain:
            yield _naming("domain", self.domain, _within(self.domain))
        clauses = defaultdict(list)
        for facet, sign, value in map(_parsed, self.where):
            if sign in _COMPARISONS:
                yield Condition(facet, _compared(sign, float(value)), is_bound=True)
            else:
                clauses[facet, sign == "!="].append(value)
        for (facet, negated), values in clauses.items():
            tests = {"domain": _within, "writer": _one_of_writers, "blog": _one_of_blogs}
            yield _naming(facet, values, tests.get(facet, _one_of)(values), negated)
        wanted = {name: getattr(self, name) for name in _BY_VALUE}
        wanted |= {
            "language": self.lang,
            "kind": [self.kind] if self.kind else [],
            "by_author": [] if self.by_author is None else [str(self.by_author)],
            "type": [] if self.pingbacks else ["post", "comment"],
        }
        yield from (_naming(facet, each, _one_of(each)) for facet, each in wanted.items() if each)


def _described_filter(name: str, value: object) -> str:
    if name == "pingbacks":  # which is stated only if they are left out
        return "no pingbacks"
    return f"{name}: {', '.join(value) if isinstance(value, tuple) else value}"


def _naming(
    facet: str, values: Iterable[str], accepts: Callable[[str], bool], negated: bool = False
) -> Condition:
    asked = "" if facet in _CHOICES and all(values) else " or ".join(map(repr, values))
    return Condition(facet, accepts, negated, asked)


def _meets(text: Text, conditions: list[Condition]) -> bool:
    values = facets(text) if conditions else {}
    return all(
        any(map(each.accepts, values.get(each.facet, ()))) != each.negated for each in conditions
    )


@lru_cache(maxsize=16)
def _conditions(selection: Selection) -> list[Condition]:
    return [condition for layer in selection.layers() for condition in layer._own_conditions()]


def _parsed(clause: str) -> tuple[str, str, str]:
    """The column, the sign and the value."""
    if not (found := _WHERE.fullmatch(clause)):
        raise UsageError(f"--where takes NAME=VALUE, NAME!=VALUE or NAME<NUMBER, not {clause!r}.")
    facet, sign, value = found.groups()
    if sign in _COMPARISONS and facet in FACETS and facet not in NUMBER_COLUMNS:
        raise UsageError(f"{sign} compares numbers, and the column {facet} has none.")
    needs_number = sign in _COMPARISONS or (value and facet in (*NUMBER_COLUMNS, *FIGURES))
    if needs_number and not _NUMBER.fullmatch(value):
        raise UsageError(f"--where {facet}{sign} takes a number, not {value!r}.")
    if value and facet in _CHOICES and name_key(value) not in _CHOICES[facet]:
        raise UsageError(f"{facet} is {' or '.join(_CHOICES[facet])}, not {value!r}.")
    return facet, sign, value


def _without_name(clause: str) -> str:
    facet, sign, _ = _parsed(clause)
    is_harmless = sign in _COMPARISONS or facet in (*NUMBER_COLUMNS, *_CHOICES)
    return clause if is_harmless else f"{facet}{sign}…"


def _compared(sign: str, bound: float) -> Callable[[str], bool]:
    compare = _COMPARISONS[sign]
    return lambda value: bool(_NUMBER.fullmatch(value)) and compare(float(value), bound)


def _one_of_writers(values: Iterable[str]) -> Callable[[str], bool]:
    """A name without its blog stands for that name on any blog."""
    is_wanted = _one_of(values)
    return lambda writer: is_wanted(writer) or is_wanted(name_in(writer))


def _one_of_blogs(addresses: Iterable[str]) -> Callable[[str], bool]:
    """Scheme, www. and a final slash do not matter."""
    wanted = {blog_path(address.strip()).lower() for address in addresses}
    return lambda blog: blog_path(blog).lower() in wanted


def _one_of(values: Iterable[str]) -> Callable[[str], bool]:
    wanted = set(map(name_key, values))
    return lambda value: name_key(value) in wanted


def _within(domains: Iterable[str]) -> Callable[[str], bool]:
    endings = tuple(f".{host_key(_as_url(name.strip('*. ')))}" for name in domains)
    return lambda host: f".{host}".endswith(endings)


def _as_url(address: str) -> str:
    return address if "://" in address else f"https://{address}"


def _checked_date(value: object) -> str | None:
    if value is None:
        return None
    try:
        if not re.fullmatch(r"\d{4}(-\d\d){0,2}", text := str(value).strip()):
            raise ValueError
        date.fromisoformat(_days(text)[0])
    except ValueError:
        raise UsageError(f"{value!r} is no date like 2014, 2014-05 or 2014-05-31.") from None
    return text


def _days(date: int | str) -> tuple[str, str]:
    """Bounds for the days that a date stands for, to be compared as strings."""
    text = str(date)
    return f"{text}-01-01"[:10], f"{text}{'-12-31'[max(0, len(text) - 4) :]}"[:10]


EVERYTHING = Selection()


def blog_path(blog: str) -> str:
    """A blog's address in a form that begins the same form of every blog below it."""
    return blog_key(_as_url(blog)).rstrip("/") + "/"


def needs_query(column: str) -> UsageError:
    return UsageError(
        f"{column} belongs to hits, not to texts. "
        "Use it with a query, in flux search, count or collocations."
    )
