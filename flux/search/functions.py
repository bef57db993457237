"""Public functions whose parameters are the fields of a question."""

from collections.abc import Callable
from dataclasses import fields
from inspect import Parameter, signature
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

from flux.corpus.reading import CorpusLike
from flux.corpus.snapshot import Snapshot
from flux.progress import Progress, silent
from flux.search.questions import Question

Fields = ParamSpec("Fields")
Asked = TypeVar("Asked", bound=Question)
Answer = TypeVar("Answer", covariant=True)

Queried = CorpusLike | Snapshot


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
