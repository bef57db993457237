"""The filters that flux search and flux export share."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from flux.errors import UsageError

if TYPE_CHECKING:
    from flux.selection import Selection

Year = Annotated[
    str | None, Option(metavar="YEARS", help="Only 2014, or 2010-2014, or 2010-, or -2014.")
]
Blog = Annotated[
    list[str] | None,
    Option("--blog", metavar="ADDRESS", help="Only this blog. May be repeated."),
]
Kind = Annotated[
    Literal["post", "comment"] | None, Option("--kind", help="Only posts, or only comments.")
]


def selection_of(
    year: str | None,
    blogs: list[str] | None,
    languages: list[str] | None,
    kind: Literal["post", "comment"] | None,
) -> "Selection":
    from flux.selection import Selection

    since, until = (None, None) if year is None else _years(year)
    return Selection(
        since=since,
        until=until,
        blogs=tuple(blogs or ()),
        languages=tuple(languages or ()),
        kind=kind,
    )


def _years(text: str) -> tuple[int | None, int | None]:
    ends = [end.strip() for end in re.split(r"[-–]", text, maxsplit=1)]
    if not any(ends) or not all(re.fullmatch(r"(\d{4})?", end) for end in ends):
        raise UsageError(f"--year takes a year or a range, such as 2010-2014, not {text!r}.")
    return int(ends[0]) if ends[0] else None, int(ends[-1]) if ends[-1] else None
