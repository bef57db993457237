"""The filters of a form, which are named like the options of the commands."""

from typing import Any

from flux.corpus.texts.selection import Selection
from flux.corpus.texts.subcorpora import list_subcorpora
from flux.web.page_request import PageRequest

_SINGLE = ("subcorpus", "since", "until", "kind")
_SEVERAL = ("blog", "domain", "tag", "category", "author", "signal", "where")
FILTERS = (*_SINGLE, "lang", *_SEVERAL, "by_author", "no_pingbacks")
_BY_AUTHOR = {"yes": "--by-author", "no": "--not-by-author"}


def selection_of(request: PageRequest) -> Selection:
    values: dict[str, Any] = {name: request.get(name) or None for name in _SINGLE}
    values |= {name: request.all(name) for name in _SEVERAL}
    by_author = {"yes": True, "no": False}.get(request.get("by_author"))
    pingbacks = not request.flag("no_pingbacks")
    return Selection(**values, lang=languages(request), by_author=by_author, pingbacks=pingbacks)


def languages(request: PageRequest) -> tuple[str, ...]:
    return tuple(" ".join(request.all("lang")).replace(",", " ").split())


def filter_options(request: PageRequest) -> list[str]:
    options = request.options(*_SINGLE, *_SEVERAL, flags=["no_pingbacks"])
    options += ["--lang", ",".join(codes)] if (codes := languages(request)) else []
    return options + ([flag] if (flag := _BY_AUTHOR.get(request.get("by_author"))) else [])


def filter_choices(request: PageRequest) -> dict[str, Any]:
    """What a page needs to show the filters."""
    return {"filter_names": FILTERS, "subcorpora": list_subcorpora(request.folder)}
