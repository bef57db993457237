"""Public functions whose parameters are the fields of a question."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from inspect import Parameter, signature
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

from flux.progress import Progress, silent
from flux.search.corpus_index import Queried
from flux.search.questions import Question
from flux.search.rows import Rows, RowStream

Fields = ParamSpec("Fields")
Asked = TypeVar("Asked", bound=Question)
Answer = TypeVar("Answer", covariant=True)


class PublicFunction(Protocol[Fields, Answer]):
    """A type checker holds the arguments to the question's fields.

    Python's types cannot add a keyword to those, so a call with `progress` is checked when it runs.
    """

    @overload
    def __call__(self, corpus: Queried, *args: Fields.args, **kwargs: Fields.kwargs) -> Answer: ...
    @overload
    def __call__(
        self, corpus: Queried, *args: Any, progress: Progress, **kwargs: Any
    ) -> Answer: ...


def listed(
    answer: Callable[[Queried, Asked, Progress], RowStream],
) -> Callable[[Queried, Asked, Progress], Rows]:
    """The same answer, with all of its rows in a list."""

    @wraps(answer)
    def as_list(corpus: Queried, question: Asked, progress: Progress = silent) -> Rows:
        return Rows.of(answer(corpus, question, progress), question)

    as_list.__signature__ = signature(answer).replace(return_annotation=Rows)  # type: ignore[attr-defined]
    return as_list


def public_function(
    name: str, kind: Callable[Fields, Asked], answer: Callable[[Queried, Asked, Progress], Answer]
) -> PublicFunction[Fields, Answer]:
    """A function that makes a question of its arguments, and returns what `answer` gives for it."""

    def function(corpus: Queried, *args: Any, progress: Progress = silent, **kwargs: Any) -> Answer:
        return answer(corpus, kind(*args, **kwargs), progress)

    types = {each.name: each.type for each in fields(cast("type[Question]", kind))}
    own = signature(function).parameters
    asked = [
        each.replace(annotation=types[each.name]) for each in signature(kind).parameters.values()
    ]
    parameters: list[Parameter] = [own["corpus"], *asked, own["progress"]]
    function.__signature__ = signature(answer).replace(parameters=parameters)  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = answer.__module__, answer.__doc__
    return cast("PublicFunction[Fields, Answer]", function)
