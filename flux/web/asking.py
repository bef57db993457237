"""What the pages that run a query share: the open index, the question of the address, the form."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, wraps
from threading import Semaphore
from typing import Any, TypeVar

from starlette.responses import RedirectResponse, Response

from flux.corpus.labels import read_labels
from flux.corpus.reading import open_snapshot
from flux.search.corpus_index import CorpusIndex, open_index
from flux.search.questions import Question
from flux.web.filter_form import filter_choices
from flux.web.notices import notice
from flux.web.page_request import PageRequest
from flux.web.search_box import reading_of, settled_address, tab_address

Found = dict[str, Any]
View = Callable[[PageRequest], Response]
Asked = TypeVar("Asked", bound=Question)

_SIDES = "Keywords of "  # begins a note that the page shows as a table
_turns = Semaphore(2)  # each query needs the memory of its command


def with_search_box(view: View) -> View:
    """The view is called only with an address that says how its query is read."""

    @wraps(view)
    def settled(request: PageRequest) -> Response:
        address = settled_address(request)
        return RedirectResponse(address, 303) if address else view(request)

    return settled


@contextmanager
def asking(request: PageRequest) -> Iterator[tuple[CorpusIndex, Found]]:
    """A wrong question ends the block, and is shown above its form."""
    with (
        open_snapshot(request.folder) as snapshot,
        _turns,
        open_index(snapshot, request.progress) as index,
        request.attempt() as found,
    ):
        found["own_columns"] = list(snapshot.curation.columns)
        found["schemes"] = sorted({key.scheme for key in read_labels(snapshot.path)})
        yield index, found


def question_of(request: PageRequest, kind: type[Asked]) -> Asked:
    """It has no limit, since every row can be reached by turning the pages."""
    return replace(kind.from_form(request.values), limit=None)


def about(request: PageRequest, question: Question, *further: str) -> Found:
    """The question, and the command that gives all of its rows."""
    whole = replace(question, limit=0) if question.limit is None else question
    return {"question": question, "command": whole.command_line(request.folder, *further)}


def question_page(
    request: PageRequest, template: str, kind: type[Question], found: Found
) -> Response:
    """What a query says beside its answer stands between the form and that answer."""
    said = dict.fromkeys(request.notes)
    request.notes.clear()
    return request.page(
        template,
        remarks=[notice("warning", each) for each in said if not each.startswith(_SIDES)],
        options=kind.own_options(),
        reading=reading_of(request),
        tab_address=partial(tab_address, request),
        **filter_choices(request),
        **found,
    )
