"""How an option is declared, once, as a field of a frozen dataclass.

    window: int = option(5, "Tokens on each side of a hit.", min=1)

The field's type, default and limits are checked here, whichever way a value comes. This module
also converts to and from the keys of a TOML file and the values of a form, and spells a command
line. `cli/declared.py` makes Typer's parameters from the same fields, `search/functions.py` the
public functions' signatures, and `web/templates/controls.html` the controls of a form.
"""

import math
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING, dataclass, field, fields
from datetime import date
from difflib import get_close_matches
from functools import cache, cached_property
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Self, TypeVar, Union, get_args, get_origin, get_type_hints

from flux.errors import UsageError

T = TypeVar("T")

LARGEST = 2**63 - 1  # of the whole numbers of SQLite and NumPy
_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "a text"}
_TRUTH_VALUES = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}


class OptionError(UsageError):
    """A bad value. The command names the option by its flag, and a page by its label."""

    def __init__(self, option: "Option", problem: str) -> None:
        super().__init__(option, problem)
        self.option, self.problem = option, problem

    def __str__(self) -> str:
        return f"{self.option.name} {self.problem}"


@dataclass(frozen=True, kw_only=True)
class Option:
    """One option: what its field says, and the details that `option` was given."""

    name: str
    annotation: Any
    default: Any  # MISSING if a value is required
    help: str = ""
    min: float = -LARGEST
    max: float = LARGEST
    split_at: str = ""  # characters that separate several values, as the comma in de,en
    none: str | None = None  # the word that stands for an empty list

    # On the command line
    is_argument: bool = False  # it has no flag, and its words are joined by spaces
    spelling: str | None = None  # of the flag, if that is not the field's name
    opposite: str | None = None  # the flag that turns a switch off, if it has one for each value
    short: str | None = None
    metavar: str | None = None

    # In a form
    key: str | None = None  # in the address, if that is not the field's name
    label: str | None = None
    example: str = ""
    is_local: bool = False  # it is about a file of the user's, which no address may make flux read
    choice_labels: Mapping[Any, str] = field(default_factory=dict)

    @cached_property
    def types(self) -> tuple[type, ...]:
        """What a value can be; for a list, what each of its items can be."""
        return _types(self.annotation)

    @cached_property
    def choices(self) -> tuple[str, ...]:
        literals = (each for each in _members(self.annotation) if get_origin(each) is Literal)
        return tuple(choice for literal in literals for choice in get_args(literal))

    @property
    def is_list(self) -> bool:
        return get_origin(self.annotation) in (tuple, Sequence)

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def is_switch(self) -> bool:
        return bool in self.types

    @property
    def is_negated(self) -> bool:
        """Whether it is on unless a user turns it off, as `quoted` is by --no-quoted."""
        return self.default is True and not self.opposite

    @property
    def typed_as(self) -> type:
        """What the text that a user types is read as."""
        return str if str in self.types else self.types[0]

    @property
    def is_number(self) -> bool:
        return self.typed_as in (int, float)

    @property
    def is_whole(self) -> bool:
        return self.typed_as is int

    @property
    def flags(self) -> dict[str, bool | None]:
        """Its flags on the command line. Those of a switch come with the value that each sets."""
        word = self.spelling or self.name.replace("_", "-")
        if not self.is_switch:
            return {f"--{word}": None}
        if self.opposite:
            return {f"--{word}": True, f"--{self.opposite}": False}
        if self.default is None:
            return {f"--{word}": True, f"--not-{word}": False}
        return {f"--no-{word}": False} if self.is_negated else {f"--{word}": True}

    @property
    def flag(self) -> str:
        return next(iter(self.flags))

    @property
    def form_key(self) -> str:
        return self.key or (f"no_{self.name}" if self.is_negated else self.name)

    @property
    def form_label(self) -> str:
        return self.label or self.form_key.replace("_", " ").capitalize()

    def checked(self, value: Any) -> Any:
        """`value` as the declared type. Raises `OptionError` if it is not within the limits."""
        if isinstance(value, Mapping) and (group := _group_among(self.types)):
            return group.from_values(value)
        if not self.is_list:
            return self._checked_item(value)
        is_single = isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable)
        return tuple(map(self._checked_item, [value] if is_single else value))

    def from_texts(self, texts: Iterable[str]) -> Any:
        """The unchecked value of what was typed for this option, once or several times."""
        if not self.is_list:
            return self._from_text(next(iter(texts)))
        if self.split_at:
            separator = re.compile(rf"\s*[{re.escape(self.split_at)}]+\s*")
            texts = (word for text in texts for word in separator.split(text.strip(", ")))
        return [self._from_text(text) for text in texts if text != self.none]

    def as_texts(self, value: Any) -> list[str]:
        """What `from_texts` takes to give `value`."""
        if isinstance(value, Options):
            raise OptionError(
                self, "can be typed only as a name. Save these filters as a subcorpus."
            )
        if self.is_switch:
            if self.default is None or self.opposite:
                return ["yes" if value else "no"]
            return ["" if value == self.default else "on"]
        if not self.is_list:
            return ["" if value is None else str(value)]
        words = [str(item) for item in value]
        if not words and self.default and self.none:
            return [self.none]
        return [",".join(words)] if self.split_at else words

    def _from_text(self, text: str) -> Any:
        if self.is_switch and text.lower() in _TRUTH_VALUES:
            return _TRUTH_VALUES[text.lower()] != self.is_negated
        if self.is_number:
            with suppress(ValueError):  # `checked` then says what it should have been
                return self.typed_as(text)
        return text

    def _checked_item(self, value: Any) -> Any:
        if isinstance(value, Integral) or (type(value) is float and math.isfinite(value)):
            self._check_limits(value)
        item = self._converted(value)
        if self.choices and item is not None and item not in self.choices:
            raise OptionError(self, f"cannot be {reprlib.repr(item)}.{hint(item, self.choices)}")
        return item

    def _check_limits(self, number: Any) -> None:
        if self.is_switch or self.min <= number <= self.max:
            return
        limit = f"{self.min:,} or more" if number < self.min else f"{self.max:,} or less"
        is_short = abs(number) <= LARGEST  # Python refuses to print the longest numbers
        raise OptionError(
            self, f"must be {limit}, not {number}." if is_short else f"must be {limit}."
        )

    def _converted(self, value: Any) -> Any:
        if str in self.types and (isinstance(value, str | date) or hasattr(value, "__fspath__")):
            return str(value)
        if isinstance(value, Real) and not isinstance(value, bool):  # NumPy's numbers too
            if int in self.types and isinstance(value, Integral):
                return int(value)
            if float in self.types and math.isfinite(value):
                return float(value)
        elif type(value) in self.types:
            return value
        expected = _TYPE_NAMES.get(self.typed_as, f"a {self.typed_as.__name__}")
        raise OptionError(self, f"must be {expected}, not {reprlib.repr(value)}.")


def option(default: T, help: str, **details: Any) -> T:
    """Declare a field as an option. The details are the attributes of `Option`."""
    return field(default=default, metadata=declared(help, **details))


def declared(help: str, **details: Any) -> dict[str, Any]:
    """For an option without a default: `query: str = field(metadata=declared("…"))`."""
    return {"help": help, **details}


def seed_option() -> int:
    """A seed is only hashed, so it can be longer than other numbers."""
    help = "The same seed makes the same random choices."
    return option(0, help, min=-(10**100), max=10**100)


@dataclass(frozen=True)
class Options:
    """The base of a frozen dataclass of options, whose values are checked when it is made.

    A field that is no `option` holds another such set, as a question holds its `Selection`. Users
    see the options of both side by side. Where two have one name, they see the outer one.
    """

    def __post_init__(self) -> None:
        for each in self._fields():
            object.__setattr__(self, each.name, each.checked(getattr(self, each.name)))

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Every option that users see, by the name of its field."""
        found = cls.own_options()
        for group in cls._groups().values():
            found |= {name: each for name, each in group.options().items() if name not in found}
        return found

    @classmethod
    def own_options(cls) -> dict[str, Option]:
        return {each.name: each for each in cls._fields() if each.help}

    @classmethod
    @cache
    def spellings(cls) -> dict[str, tuple[Option, bool]]:
        """Each field's name and flag as a key: its option, and whether that key turns it off."""
        spellings = {name: (each, False) for name, each in cls.options().items()}
        for each in cls.options().values():
            spellings |= {_as_key(flag): (each, on is False) for flag, on in each.flags.items()}
        return spellings

    @classmethod
    def option_called(cls, word: str) -> tuple[Option, bool]:
        spellings = cls.spellings()
        if (key := _as_key(word)) not in spellings:
            raise UsageError(f"There is no option {word[:60]!r}.{hint(key, cls.options())}")
        return spellings[key]

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """From the keys of a file. They are the names of the fields, or of the flags."""
        given = {}
        for key, value in values.items():
            each, turns_off = cls.option_called(key)
            if each.name in given:
                raise UsageError(f"{each.name} is given twice, once as {key}.")
            if isinstance(value, list) and len(value) == 1 and not each.is_list:
                given[each.name] = value[0]
            else:
                given[each.name] = not each.checked(value) if turns_off else value
        own = {name: given.pop(name) for name in cls.own_options() if name in given}
        for each in cls.own_options().values():
            if each.is_required and each.name not in own:
                raise OptionError(each, f"is missing. {each.help}")
        for name, group in cls._groups().items():
            own[name] = group.from_values({k: v for k, v in given.items() if k in group.options()})
        return cls(**own)

    def as_values(self) -> dict[str, Any]:
        """The options that differ from their defaults, as `from_values` takes them."""
        return {
            each.name: value.as_values() if isinstance(value, Options) else value
            for each, value in self._changed()
        }

    @classmethod
    def values_in_form(cls, pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
        """What a form or an address gives for these options. An empty field gives the default."""
        pairs, values = list(pairs), {}
        for each in cls.options().values():
            sent = [text for key, text in pairs if key == each.form_key]
            if each.is_local and any(sent):
                raise OptionError(
                    each, f"is for files, which a page does not read. Use {each.flag}."
                )
            lines = [line for text in sent for line in text.splitlines()] if each.is_list else sent
            if texts := [line.strip() for line in lines if line.strip()]:
                values[each.name] = each.from_texts(texts)
            elif sent and not each.is_required:
                values[each.name] = each.default
        return values

    @classmethod
    def from_form(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        return cls.from_values(cls.values_in_form(pairs))

    def as_form(self) -> list[tuple[str, str]]:
        """The keys and values that `from_form` takes."""
        return [(o.form_key, text) for o, value in self._changed() for text in o.as_texts(value)]

    def as_arguments(self, *further: str) -> list[str]:
        """The words of a command line that give these options, and `further` ones."""
        arguments, words = [], []
        for each, value in self._changed():
            if each.is_argument:
                arguments += each.as_texts(value)
            elif each.is_switch:
                words += [flag for flag, sets in each.flags.items() if sets == value]
            else:
                words += [word for text in each.as_texts(value) for word in (each.flag, text)]
        if any(argument.startswith("-") for argument in arguments):
            return [*words, *further, "--", *arguments]
        return [*arguments, *words, *further]

    @classmethod
    @cache
    def _fields(cls) -> list[Option]:
        """Each field as an `Option`. One that holds another set of options has no help."""
        types = get_type_hints(cls)
        return [
            Option(
                name=each.name, annotation=types[each.name], default=each.default, **each.metadata
            )
            for each in fields(cls)
        ]

    @classmethod
    def _groups(cls) -> dict[str, type["Options"]]:
        groups = ((each.name, _group_among(each.types)) for each in cls._fields() if not each.help)
        return {name: group for name, group in groups if group}

    def _changed(self) -> Iterator[tuple[Option, Any]]:
        own = self.own_options()
        for name, each in own.items():
            if (value := getattr(self, name)) != each.default:
                yield each, value
        for name in self._groups():
            for each, value in getattr(self, name)._changed():
                if each.name in own:
                    raise UsageError(f"{each.flag} cannot be typed both as an option and a filter.")
                yield each, value


def hint(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to the complaint about a mistyped word."""
    known = list(choices)
    close = get_close_matches(word.lower(), known, n=1)
    return f" Did you mean {close[0]!r}?" if close else f" Choose from {', '.join(known)}."


def coerce(name: str, value: Any, annotation: Any, **limits: Any) -> Any:
    """A value that belongs to no set of options, checked as if it did."""
    return Option(name=name, annotation=annotation, default=MISSING, **limits).checked(value)


def _group_among(types: Iterable[type]) -> type[Options] | None:
    return next((each for each in types if issubclass(each, Options)), None)


def _members(annotation: Any) -> tuple[Any, ...]:
    """The alternatives of a union, or of the items of a tuple."""
    if get_origin(annotation) in (tuple, Sequence):
        return _members(get_args(annotation)[0])
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _types(annotation: Any) -> tuple[type, ...]:
    types = (str if get_origin(each) is Literal else each for each in _members(annotation))
    return tuple(sorted(types, key=lambda each: each is NoneType))


def _as_key(word: str) -> str:
    return word.removeprefix("--").replace("-", "_")
