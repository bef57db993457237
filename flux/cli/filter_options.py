"""The options that choose texts. They are the same in every command that takes them."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, Literal

from typer import Option

from flux.cli.options import Lang, Since, Until


def _several(metavar: str, help: str) -> object:
    return Annotated[list[str] | None, Option(metavar=metavar, help=f"{help} May be repeated.")]


_BY_AUTHOR = "Only the comments by the post's author, or only those by others."
_FILTERS = {
    "subcorpus": Annotated[str | None, Option(metavar="NAME", help="Only this subcorpus.")],
    "since": Since,
    "until": Until,
    "blog": _several("ADDRESS", "Only this blog."),
    "domain": _several("NAME", "Only hosts that end like this, as in wordpress.com or at."),
    "lang": Lang,
    "kind": Annotated[
        Literal["post", "comment"] | None, Option(help="Only posts, or only comments.")
    ],
    "tag": _several("NAME", "Only posts with this tag, and their comments."),
    "category": _several("NAME", "Only posts in this category, and their comments."),
    "author": _several("NAME", "Only texts by this author."),
    "by_author": Annotated[bool | None, Option("--by-author/--not-by-author", help=_BY_AUTHOR)],
    "no_pingbacks": Annotated[
        bool | None, Option("--no-pingbacks", help="Leave out pingbacks, likes and reposts.")
    ],
    "signal": _several("SIGNAL", "Only sites that send this signal, as in ai-train=no."),
    "where": _several("NAME=VALUE", "Only texts with this value in a column; != for without."),
}


def with_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options. It gets them as its first argument, a `Selection`."""

    @wraps(command)
    def filtered(**options: Any) -> None:
        from flux.corpus.texts.selection import Selection

        given = {name: value for name in _FILTERS if (value := options.pop(name)) is not None}
        pingbacks = not given.pop("no_pingbacks", False)
        command(Selection(**given, pingbacks=pingbacks), **options)

    parameters = list(signature(command).parameters.values())[1:] + [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _FILTERS.items()
    ]
    filtered.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    filtered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return filtered
