"""What a run mines, and how its output is filtered."""

from collections.abc import Sequence

from flux.errors import UsageError
from flux.mine import blogs, link_worker, structured, table_worker
from flux.mine.filters import Filters
from flux.mine.output_folder import FOLDERS
from flux.mine.plugins import Function, Worker, installed, load_worker

BUILT_IN = {
    worker.name: worker
    for worker in (blogs.WORKER, structured.WORKER, link_worker.WORKER, table_worker.WORKER)
}
_RESERVED = {*BUILT_IN, *FOLDERS, "read"}


def choose_workers(
    only: Sequence[str] | None, own: Sequence[Worker | Function | str], filters: Filters
) -> dict[str, Worker]:
    """The workers that `only` names, or else all built-in ones and the user's own."""
    plugins = _plugins(own)
    names = list(BUILT_IN if only is None else only)
    if filters.min_rank is not None:
        names.append("links")
    for name in names:
        if name not in BUILT_IN and name not in plugins:
            if name not in installed():
                known = ", ".join([*BUILT_IN, *plugins, *installed()])
                raise UsageError(f"There is no worker {name!r}. Choose from {known}.")
            plugins |= _plugins([name])
    if "structured" not in names and (
        filters.clean or filters.entities or filters.max_domain_share
    ):
        raise UsageError("--clean, --entities and --max-domain-share need the worker structured.")
    return {name: worker for name, worker in BUILT_IN.items() if name in names} | plugins


def _plugins(own: Sequence[Worker | Function | str]) -> dict[str, Worker]:
    plugins: dict[str, Worker] = {}
    for worker in map(load_worker, own):
        if worker.name.lower() in _RESERVED or worker.name in plugins:
            raise UsageError(f"The name {worker.name} is taken. Give your worker another.")
        plugins[worker.name] = worker
    return plugins
