"""The templates, which build on those of the report, and the files that pages load."""

from collections.abc import Iterable
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any
from unicodedata import bidirectional

from babel.dates import format_timedelta
from jinja2 import ChoiceLoader, Environment, PackageLoader
from starlette.exceptions import HTTPException
from starlette.responses import Response

from flux.corpus.texts.selection import LABEL
from flux.lines import printable
from flux.options import Option
from flux.report.render import report_environment
from flux.text.keys import name_key
from flux.web import navigation
from flux.web.addresses import readable_address
from flux.web.blog_troubles import trouble
from flux.web.notices import notice

_STATIC = {
    "report.css": ("flux.report", "templates/style.css", "text/css"),
    "word.css": ("flux.report", "templates/word.css", "text/css"),
    "pages.css": ("flux.web", "static/pages.css", "text/css"),
    "questions.css": ("flux.web", "static/questions.css", "text/css"),
    "questions.js": ("flux.web", "static/questions.js", "text/javascript"),
    "pages.js": ("flux.web", "static/pages.js", "text/javascript"),
}


def render(template: str, /, **values: object) -> str:
    return printable(_environment().get_template(template).render(**values))


def static_file(name: str) -> Response:
    if name not in _STATIC:
        raise HTTPException(404)
    package, path, media_type = _STATIC[name]
    return Response(files(package).joinpath(path).read_bytes(), media_type=media_type)


@cache
def _environment() -> Environment:
    loaders = [PackageLoader("flux.web"), PackageLoader("flux.report")]
    environment = report_environment().overlay(loader=ChoiceLoader(loaders), autoescape=True)
    environment.filters = environment.filters | {
        "address": readable_address,
        "choices": _choices,
        "direction": _direction,
        "duration": lambda seconds: format_timedelta(seconds, threshold=1.5, locale="en"),
        "label_column": lambda scheme: LABEL + scheme,
        "menu": _menu,
        "moment": lambda seconds: f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}",
        "name_key": name_key,
        "words": lambda name: str(name).replace("_", " "),
    }
    environment.globals = {
        **environment.globals,
        "navigation": navigation,
        "notice": notice,
        "trouble": trouble,
    }
    return environment


def _direction(text: str) -> str:
    """By most of its letters. A browser goes by the first, and a line can begin with any word."""
    kinds = list(map(bidirectional, text[:400]))
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "ltr"


def _choices(option: Option) -> dict[str, str]:
    """The entries of an option's menu, each with its label; none if it has no menu."""
    values: list[Any] = [True, False] if option.is_switch else list(option.choices)
    if not values or isinstance(option.default, bool) or option.is_list:
        return {}
    menu = {}
    for value in dict.fromkeys([option.default, *values]):
        text = "" if value == option.default else option.as_texts(value)[0]
        menu[text] = option.choice_labels.get(value, str(value or "any").replace("_", " "))
    return menu


def _menu(names: Iterable[str], default: str) -> dict[str, str]:
    """The entries of a menu of names, after the label of choosing none."""
    return {"": default} | {name: name for name in names}
