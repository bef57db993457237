"""Giving names to filters."""

from functools import partial

from starlette.responses import Response

from flux.corpus.texts.selection import Selection
from flux.corpus.texts.subcorpora import define_subcorpus, delete_subcorpus, list_subcorpora
from flux.errors import UsageError
from flux.search.comparison import Side
from flux.search.corpus_index import CorpusIndex
from flux.search.scope import open_scope
from flux.web.asking import asking
from flux.web.filter_form import filter_choices, selection_of
from flux.web.notices import Remedy
from flux.web.page_request import PageRequest
from flux.web.search_box import tab_address
from flux.web.study_page import questions_on


def subcorpora(request: PageRequest) -> Response:
    sizes: dict[str, Side] = {}
    with asking(request) as (index, _):
        for name in list_subcorpora(request.folder):
            sizes[name] = _size(index, Selection(subcorpus=name))
    return request.page(
        "subcorpora.html",
        command=request.command("subcorpus"),
        tab_address=partial(tab_address, request),
        sizes=sizes,
        **filter_choices(request),
    )


def save(request: PageRequest) -> Response:
    with asking(request) as (index, _):
        name, selection = request.get("name"), selection_of(request)
        if not selection.as_values():
            raise UsageError("Set at least one filter for the subcorpus.")
        size = _size(index, selection)  # which also finds typing errors
        if name in list_subcorpora(request.folder):
            asked = _confirmation(request, name, "Replace")
            if asked:
                return asked
        define_subcorpus(request.folder, name, selection)
        note = f"Saved {name}. Texts: {size.texts:,}. Tokens: {size.tokens:,}."
        keywords = request.link("/keywords", (), subcorpus=name)
        return request.done(note, "/subcorpora", Remedy("List its keywords", keywords))
    return subcorpora(request)


def delete(request: PageRequest) -> Response:
    name = request.get("name")
    if name in list_subcorpora(request.folder):
        asked = _confirmation(request, name, "Forget")
        if asked:
            return asked
    delete_subcorpus(request.folder, name)
    return request.done(f"Forgot the name {name}. Its texts stay.", "/subcorpora")


def _confirmation(request: PageRequest, name: str, action: str) -> Response | None:
    filters = list_subcorpora(request.folder)[name].described() or "none"
    consequences = [f"Its filters ({filters}) are lost. Its texts stay in the corpus."]
    if users := questions_on(request.folder, name):
        consequences.append(f"These questions of the study ask about it: {', '.join(users)}.")
    return request.confirmation(f"{action} the subcorpus {name}?", *consequences, button=action)


def _size(index: CorpusIndex, selection: Selection) -> Side:
    with open_scope(index, selection) as scope:
        return Side.of("", scope)
