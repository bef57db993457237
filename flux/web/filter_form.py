"""The filters of a form."""

from typing import Any

from flux.corpus.texts.selection import Selection
from flux.corpus.texts.subcorpora import list_subcorpora
from flux.web.page_request import PageRequest

FILTERS = tuple(each.form_key for each in Selection.options().values())


def selection_of(request: PageRequest) -> Selection:
    return Selection.from_form(request.values)


def filter_choices(request: PageRequest) -> dict[str, Any]:
    """What a page needs to show the filters."""
    return {"filter_options": Selection.options(), "subcorpora": list_subcorpora(request.folder)}
