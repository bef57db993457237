"""The questions that a corpus answers. Each is one value: a query, a selection and options.

A command, a public function and a page all make one of these and have it answered. So a new option
is one new field here, and the code that uses it. A new kind of question is a class in `QUESTIONS`.
This module loads no heavy library, since `flux --help` imports it.
"""

# ruff: noqa: RUF009 (`option` makes a field, not a default)

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Literal, get_args
from urllib.parse import parse_qsl, urlencode, urlsplit

from flux.corpus.texts.facets import TIMES
from flux.corpus.texts.selection import EVERYTHING, LABEL, Selection, needs_query
from flux.errors import UsageError
from flux.options import OptionError, Options, declared, hint, option, seed_option
from flux.shell import shell_word

Attribute = Literal["word", "lemma", "pos"]
Side = Literal["both", "left", "right"]
Sort = Literal["date", "certain", "left", "right", "random", "example"]

_QUERY_HELP = "A word, a phrase, or a prefix with a star*. With --cql, a pattern."
_QUERY = {"is_argument": True, "key": "q", "metavar": "QUERY"}
_ATTRIBUTE_LABELS = {"word": "words", "lemma": "lemmas", "pos": "parts of speech"}
_MOST_COLUMNS = 4
_FIGURES = ("hits", "tokens", "texts", "writers", "blogs", "per_million", "sampled_unit", "query")


def column_heading(name: str) -> str:
    """What a count calls a column that it goes by. A user's own may be named like a figure."""
    return f"{name}_value" if name in _FIGURES else name


def _limit(usual: str) -> int | None:
    """Without a limit a function gives all, and a command prints the `usual` number."""
    return option(None, f"Print at most N lines; 0 for all. Default: {usual}.", min=0, short="-n")


@dataclass(frozen=True, kw_only=True)
class Question(Options):
    """What all questions share. A subclass adds its `selection`."""

    command: ClassVar[str]  # which is also the path of its page

    quoted: bool = option(
        True, "Leave out the words of block quotations.", label="Leave out quotations"
    )
    with_code: bool = option(
        False, "Also count the tokens in listings of program code.", label="With program code"
    )
    limit: int | None = _limit("100")

    @property
    def has_query(self) -> bool:
        """Whether it is about the hits of a query. Only those have labels."""
        return getattr(self, "query", None) is not None

    def command_line(self, corpus: object, *further: str) -> str:
        """The command that asks this of a corpus, with `further` options such as --plot."""
        return " ".join(
            map(shell_word, ["flux", self.command, str(corpus), *self.as_arguments(*further)])
        )

    def address(self) -> str:
        """The path and query string of the page that asks this."""
        return f"/{self.command}?{urlencode(self.as_form())}"

    def as_mapping(self) -> dict[str, Any]:
        """For a file: the `command`, and its options with _ for -."""
        mapping: dict[str, Any] = {"command": self.command}
        for name, value in self.as_values().items():
            each = self.options()[name]
            mapping |= {each.form_key: True} if each.is_negated else {name: value}
        return mapping


@dataclass(frozen=True, kw_only=True)
class QueryQuestion(Question):
    """A question about the hits of a query."""

    selection: Selection = EVERYTHING
    cql: bool = option(False, "The query is in CQP's language.", label="CQL pattern")
    match_case: bool = option(False, "Let a plain query tell capitals from small letters.")


@dataclass(frozen=True, kw_only=True)
class WindowQuestion(QueryQuestion):
    """A question that can look at the tokens around each hit."""

    window: int = option(5, "Tokens on each side of a hit, for its collocates.", min=1)
    side: Side = option("both", "Where to look for collocates.")
    within: Literal["s", "p", "text"] = option(
        "s",
        "End a window with the sentence, paragraph or text.",
        label="Within the",
        choice_labels={"s": "sentence", "p": "paragraph"},
    )


@dataclass(frozen=True, kw_only=True)
class ListQuestion(Question):
    """A question whose answer can be a list of words."""

    ignore_case: bool = option(
        False,
        "Count words that differ only in case as one.",
        label="Join words that differ in case",
    )


@dataclass(frozen=True, kw_only=True)
class AssociationQuestion(ListQuestion):
    """A question for the words that are more frequent in one place than in another."""

    by: Attribute = option("word", "What to list.", label="List", choice_labels=_ATTRIBUTE_LABELS)
    min_frequency: int = option(1, "Omit what is seen less often.", min=0, label="Least count")
    min_texts: int = option(2, "Omit what fewer texts have.", min=0, label="Least texts")
    min_writers: int | None = option(
        None,
        "Omit what fewer writers use. By default 1, but 2 for the keywords of comments.",
        min=0,
        label="Least writers",
    )

    @property
    def least_writers(self) -> int:
        return self.min_writers or 1

    @property
    def least_count(self) -> int:
        """A word cannot be in more texts than it has uses."""
        return max(self.min_frequency, self.min_texts, self.least_writers)


@dataclass(frozen=True)
class SearchQuestion(ListQuestion, WindowQuestion):
    """The hits of a query, each in its context."""

    command = "search"

    query: str = field(metadata=declared(_QUERY_HELP, **_QUERY))
    _: KW_ONLY
    sort: Sort | None = option(
        None,
        "The order of hits. Default: blog by blog.",
        label="Order",
        choice_labels={
            None: "blog by blog",
            "date": "by date",
            "certain": "by last change",
            "left": "by left context",
            "right": "by right context",
            "random": "at random",
            "example": "good examples first",
        },
    )
    context: int | str = option(
        40,
        "Characters on each side of a match; or sentence, for its whole sentence.",
        min=0,
        max=1_000_000,
        metavar="N",
    )
    label: tuple[str, ...] = option(
        (),
        "Add a column with these labels; SCHEME:CODER for one coder's.",
        metavar="SCHEME",
        label="Show labels of",
        example="sense",
    )
    sample: int | None = option(
        None, "Draw so many hits at random.", min=1, label="Random sample", example="all"
    )
    seed: int = seed_option()
    limit: int | None = _limit("100, or the sample")
    row: tuple[str, ...] = option(
        (), "Only the hits that flux count has in this row.", metavar="COLUMN=VALUE"
    )
    collocate: str | None = option(
        None,
        "Show this word wherever it is in the window of a hit; lemma=WORD for a lemma.",
        metavar="WORD",
    )
    rest: bool = option(
        False, "Search the other texts, with which flux keywords compares the selected ones."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.context, str) and self.context != "sentence":
            context = self.options()["context"]
            try:
                object.__setattr__(self, "context", context.checked(int(self.context)))
            except ValueError:
                problem = f"must be a whole number or sentence, not {self.context[:60]!r}."
                raise OptionError(context, problem) from None
        for cell in self.row:
            if "=" not in cell:
                raise UsageError(f"--row takes COLUMN=VALUE, as in year=2014, not {cell!r}.")

    def page(self, offset: int, limit: int) -> "SearchPage":
        values: dict[str, Any] = vars(self) | {"offset": offset, "limit": limit}
        return SearchPage(**values)


@dataclass(frozen=True, kw_only=True)
class SearchPage(SearchQuestion):
    """One page of the hits of a search. No command asks this."""

    offset: int = option(0, "The hits before the page.", min=0)
    limit: int = option(100, "The hits on the page; with 0, they are only counted.", min=0)


@dataclass(frozen=True)
class CountQuestion(ListQuestion, QueryQuestion):
    """The hits for each value of a column, or a list of the words that match."""

    command = "count"

    query: str | None = option(None, f"{_QUERY_HELP} Default: every token.", **_QUERY)
    _: KW_ONLY
    by: Sequence[str] = option(
        ("year",),
        "year, month, blog, kind, language, author, tag, category or any other column; "
        "label:SCHEME; or word, lemma or pos, for a list of what matches. Two give a cross-table.",
        metavar="COLUMN",
        label="Count by",
    )
    also: tuple[str, ...] = option(
        (), "Count this query too, to compare them.", metavar="QUERY", label="Compare with"
    )
    limit: int | None = _limit("100, or every year or month")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "by", tuple(dict.fromkeys(self.by)))
        if not 1 <= len(self.by) <= _MOST_COLUMNS:
            raise UsageError(f"Count by 1 to {_MOST_COLUMNS} columns.")
        for name in self.by:
            if name.startswith(LABEL) and not self.has_query:
                raise needs_query(name)

    @property
    def has_query(self) -> bool:
        return bool(self.queries)

    @property
    def lists_words(self) -> bool:
        return len(self.by) == 1 and self.by[0] in get_args(Attribute)

    @property
    def is_over_time(self) -> bool:
        """Whether its rows are periods, and so few enough to print them all."""
        return not set(self.by).isdisjoint(TIMES) and set(self.by).isdisjoint(get_args(Attribute))

    @property
    def queries(self) -> list[str]:
        """Each query once. Without any, every token is a hit."""
        first = [] if self.query is None else [self.query]
        return list(dict.fromkeys([*first, *self.also]))


@dataclass(frozen=True)
class CollocationsQuestion(AssociationQuestion, WindowQuestion):
    """The words that stand near the hits of a query."""

    command = "collocations"

    query: str = field(metadata=declared(_QUERY_HELP, **_QUERY))
    _: KW_ONLY
    sort: Literal["log_dice", "log_likelihood", "together"] = option(
        "log_dice", "The order of rows.", label="Order", choice_labels={"log_dice": "log Dice"}
    )


@dataclass(frozen=True)
class KeywordsQuestion(AssociationQuestion):
    """The words that are typical of some texts. Each side can be the name of a subcorpus."""

    command = "keywords"

    selection: Selection | str
    against: Selection | str | None = option(
        None,
        "The subcorpus to compare with. Default: all other texts.",
        metavar="NAME",
        label="Compare with",
    )
    _: KW_ONLY
    sort: Literal["log_likelihood", "log_ratio", "frequency"] = option(
        "log_likelihood", "The order of rows.", label="Order"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "selection", self.focus)
        if self.focus == EVERYTHING and self.against is None:
            raise UsageError(
                "There are no texts to compare with. "
                "Say whose keywords you want, with --subcorpus NAME or another filter."
            )

    @property
    def focus(self) -> Selection:
        """The texts whose keywords are wanted."""
        chosen = self.selection
        return Selection(subcorpus=chosen) if isinstance(chosen, str) else chosen


@dataclass(frozen=True)
class NewWordsQuestion(Question):
    """The words of which no use is certain before a date."""

    command = "new-words"

    since: int | str = field(
        metadata=declared(
            "From this year, month or day on a word is new, as in 2020.",
            metavar="DATE",
            label="New since",
            example="2020",
        )
    )
    _: KW_ONLY
    selection: Selection = EVERYTHING
    min_blogs: int = option(1, "Omit words that fewer blogs use.", min=1, label="Least blogs")
    min_writers: int = option(1, "Omit words that fewer writers use.", min=1, label="Least writers")
    known: tuple[str, ...] = option(
        (), "Omit the words that this file lists.", metavar="FILE", is_local=True
    )
    encoding: str | None = option(
        None, "That of --known, if it is not UTF-8.", metavar="NAME", is_local=True
    )
    unknown: bool = option(
        False, "Omit the words that the dictionary has.", label="Leave out dictionary words"
    )
    doubtful: bool = option(
        False,
        "Take every text to be from its date, though that is doubtful or it was changed later.",
        label="Trust doubtful dates and later changes",
    )
    by: Literal["word", "lemma"] = option(
        "word", "What to list.", label="List", choice_labels=_ATTRIBUTE_LABELS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "since", Selection(since=self.since).since)


@dataclass(frozen=True)
class WordQuestion(Question):
    """The page of one word: its forms, first uses, trend, spread, collocates and examples."""

    command = "word"

    word: str = field(
        metadata=declared(
            "A word in its base form, or a phrase.", is_argument=True, key="q", metavar="WORD"
        )
    )
    _: KW_ONLY
    selection: Selection = EVERYTHING
    also: tuple[str, ...] = option(
        (), "Take this as a form of the word too.", metavar="FORM", label="Further form"
    )
    inflected: bool = option(
        True, "Leave out the forms whose lemma the word is.", label="Leave out inflected forms"
    )
    limit: int = option(6, "Show so many examples.", min=1, max=1000, short="-n")


QUESTIONS: dict[str, type[Question]] = {
    kind.command: kind
    for kind in (
        SearchQuestion,
        CountQuestion,
        CollocationsQuestion,
        KeywordsQuestion,
        NewWordsQuestion,
        WordQuestion,
    )
}


def question_from_mapping(mapping: Mapping[str, Any]) -> Question:
    """The reverse of `Question.as_mapping`."""
    values = dict(mapping)
    return question_kind(values.pop("command", "")).from_values(values)


def question_from_address(address: str) -> Question:
    """The reverse of `Question.address`."""
    parts = urlsplit(address)
    return question_kind(parts.path.strip("/")).from_form(parse_qsl(parts.query))


def question_kind(command: object) -> type[Question]:
    if (name := str(command)) not in QUESTIONS:
        raise UsageError(f"The command {name[:60]!r} asks no question.{hint(name, QUESTIONS)}")
    return QUESTIONS[name]
