"""Typer's parameters, made from the options that `flux.options` declares."""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, Literal

import typer

from flux.options import Option, Options

Handler = Callable[..., None]

_METAVARS = {int: "N", float: "N", str: "TEXT"}


def with_options(
    kind: type[Options], only: Iterable[str] | None = None
) -> Callable[[Handler], Handler]:
    """Give a command the options of `kind`, or `only` some. Its first argument is then a `kind`.

    That is made from the options that were typed, and no others. The help lists them after the
    command's own parameters, but before its keyword-only ones.
    """
    options = [kind.options()[name] for name in only or kind.options()]

    def decorate(command: Handler) -> Handler:
        @wraps(command)
        def run(**values: Any) -> None:
            typed = [(each, values.pop(each.name)) for each in options]
            given = {each.name: _value(each, value) for each, value in typed if value is not None}
            command(kind.from_values(given), **values)

        own = list(signature(command).parameters.values())[1:]
        first = [p.replace(kind=Parameter.KEYWORD_ONLY) for p in own if p.kind != p.KEYWORD_ONLY]
        parameters = [*first, *map(_parameter, options), *own[len(first) :]]
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def borrowed(kind: type[Options], name: str) -> Any:
    """One option with a single value, for the `Annotated` type of a command's own parameter."""
    return _checking(kind.options()[name])


def number(name: str, annotation: Any, help: str, **details: Any) -> Any:
    """Like `borrowed`, for a number that only a command has. The details are those of `option`."""
    return _checking(Option(name=name, annotation=annotation, default=None, help=help, **details))


def _checking(option: Option) -> Any:
    def check(value: Any) -> Any:
        return option.checked(value)

    return _typer_option(option, option.help, callback=check)


def _parameter(option: Option) -> Parameter:
    """Its default is None, which tells that the option was not typed."""
    single: Any = Literal[option.choices] if option.choices else option.typed_as
    kind: Any = list[single] if option.is_list or option.is_argument else single
    if option.is_argument:
        details = typer.Argument(metavar=option.metavar, help=option.help)
    else:
        details = _typer_option(option, _help(option))
    if option.is_argument and option.is_required:
        return Parameter(option.name, Parameter.KEYWORD_ONLY, annotation=Annotated[kind, details])
    annotation = Annotated[kind | None, details]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _typer_option(option: Option, help: str, **details: Any) -> Any:
    names = ["/".join(option.flags), *filter(None, [option.short])]
    metavar = None if option.choices else option.metavar or _METAVARS.get(option.typed_as)
    return typer.Option(*names, metavar=metavar, help=help, **details)


def _help(option: Option) -> str:
    sentences = [option.help]
    if option.is_list and not option.split_at:
        sentences.append("May be repeated.")
    if not (option.is_required or option.is_switch or option.default in (None, ())):
        sentences.append(f"Default: {option.as_texts(option.default)[0].removesuffix('.0')}.")
    return " ".join(sentences)


def _value(option: Option, typed: Any) -> Any:
    if option.is_argument:
        return " ".join(typed)
    if option.is_negated:
        return not typed
    return option.from_texts(typed) if option.is_list else typed
