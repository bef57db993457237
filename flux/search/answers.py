"""The table that answers a question, whatever its kind."""

from collections.abc import Callable
from typing import Any

from flux.progress import Progress, silent
from flux.search.association import collocation_rows, keyword_rows
from flux.search.corpus_index import Queried
from flux.search.first_uses import new_word_rows
from flux.search.frequencies import count_rows
from flux.search.questions import (
    CollocationsQuestion,
    CountQuestion,
    KeywordsQuestion,
    NewWordsQuestion,
    Question,
)
from flux.search.rows import RowStream

_TABLES: dict[type[Question], Callable[[Queried, Any, Progress], RowStream]] = {
    CountQuestion: count_rows,
    CollocationsQuestion: collocation_rows,
    KeywordsQuestion: keyword_rows,
    NewWordsQuestion: new_word_rows,
}


def table_for(corpus: Queried, question: Question, progress: Progress = silent) -> RowStream:
    """For every question but a search, whose hits come from `concordance.py`."""
    return _TABLES[type(question)](corpus, question, progress)
