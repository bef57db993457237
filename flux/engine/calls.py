"""How a task travels to a worker, and its result or exception back.

cloudpickle also carries functions from a script or notebook, which a worker could not import.
"""

import pickle
import traceback
from collections.abc import Callable
from typing import Any

import cloudpickle

from flux.errors import FluxError


class WorkerDied(FluxError):
    """Every worker that tried a task was killed."""

    def __init__(self, message: str = "Every worker that tried this died. Is memory short?"):
        super().__init__(message)


def pack_call(task: Callable[[Any], object], item: object) -> bytes:
    return bytes(cloudpickle.dumps((task, item)))


def perform(call: bytes) -> bytes:
    """Run a packed call in a worker."""
    try:
        task, item = pickle.loads(call)
        return bytes(cloudpickle.dumps((task(item), None)))
    except Exception as error:
        return _pack_error(error)


def unpack_answer(answer: bytes) -> tuple[Any, Exception | None]:
    result, error = pickle.loads(answer)
    return result, error


def _pack_error(error: Exception) -> bytes:
    trace = "In the worker:\n" + "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(cloudpickle.dumps(error))
    except Exception:  # not every exception survives pickling
        kind = FluxError if isinstance(error, FluxError) else RuntimeError
        error = kind(str(error) if kind is FluxError else repr(error))
    error.add_note(trace)
    return bytes(cloudpickle.dumps((None, error)))
