"""Giving names to filters."""

from starlette.responses import Response

from flux.corpus.texts.subcorpora import define_subcorpus, delete_subcorpus
from flux.errors import UsageError
from flux.search.frequencies import count_corpus
from flux.web.filter_form import FILTERS, filter_choices, selection_of
from flux.web.page_request import PageRequest


def subcorpora(request: PageRequest) -> Response:
    command = request.command("subcorpus")
    lasting = ("q", "cql", *FILTERS)
    return request.page(
        "subcorpora.html", command=command, lasting=lasting, **filter_choices(request)
    )


def save(request: PageRequest) -> Response:
    with request.attempt():
        name, selection = request.get("name"), selection_of(request)
        if not selection.as_values():
            raise UsageError("Set at least one filter for the subcorpus.")
        kinds = count_corpus(request.folder, by="kind", selection=selection)  # finds typing errors
        define_subcorpus(request.folder, name, selection)
        texts, tokens = (sum(int(row[n] or 0) for row in kinds) for n in ("texts", "tokens"))
        note = f"Saved {name}. Texts: {texts:,}. Tokens: {tokens:,}."
        return request.done(note, "/subcorpora")
    return subcorpora(request)


def delete(request: PageRequest) -> Response:
    delete_subcorpus(request.folder, name := request.get("name"))
    return request.done(f"Forgot the name {name}. Its texts stay.", "/subcorpora")
