"""Posts from HTML and WARC files, one for each page, without a corpus folder."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

from extract.model import Post
from extract.rules import RuleSet, load_rules
from flux.batches import batches
from flux.clean.filters import check_filters, judge
from flux.clean.single_post import clean_post
from flux.engine import Engine
from flux.garbage import rare_collections
from flux.posts.extract_response import post_of_response
from flux.posts.file_pages import OnSkip, check_paths, log_skip, read_inputs
from flux.responses.capture import Capture
from flux.rule_files import read_rules
from flux.settings import Settings

__all__ = ["extract_files", "render_files"]

T = TypeVar("T")

_BATCH_PAGES, _BATCH_BYTES = 16, 4 * 2**20  # what one task takes


def extract_files(
    paths: Iterable[Path | str],
    settings: Settings | None = None,
    *,
    jobs: int | None = 1,
    on_skip: OnSkip = log_skip,
) -> Iterator[Post]:
    """A post for each page in HTML or WARC files, in their order; `-` is standard input.

    `drop` is set where a corpus would leave the page out. Posts in answers of the REST API follow
    the pages of their file. `on_skip(reason, detail)` hears of each record that gives no post.
    """
    return render_files(paths, settings or Settings(), _unchanged, jobs=jobs, on_skip=on_skip)


def render_files(
    paths: Iterable[Path | str],
    settings: Settings,
    render: Callable[[Post], T],
    *,
    jobs: int | None = 1,
    on_skip: OnSkip = log_skip,
) -> Iterator[T]:
    """Like `extract_files`, but each post passes through `render` in the process that made it."""
    paths = check_paths([paths] if isinstance(paths, Path | str) else paths)
    check_filters(settings)
    rules = load_rules(read_rules(settings.rules))
    task = partial(_finish_batch, rules=rules, settings=settings, render=render)

    def results() -> Iterator[T]:
        items = read_inputs(paths, rules, on_skip, keep_tdm_reserved=settings.keep_tdm_reserved)
        with Engine(jobs) as engine:
            for batch in engine.map(
                task, batches(items, _BATCH_PAGES, size=_size, full_at=_BATCH_BYTES)
            ):
                yield from batch

    return results()  # a wrong call fails here, not at the first result


def _unchanged(post: Post) -> Post:
    return post


def _size(item: Capture | Post) -> int:
    return len(item.body) if isinstance(item, Capture) else 0


@rare_collections()
def _finish_batch(
    batch: list[Capture | Post], *, rules: RuleSet, settings: Settings, render: Callable[[Post], T]
) -> list[T]:
    posts = [item if isinstance(item, Post) else post_of_response(item, rules) for item in batch]
    posts = [clean_post(post) for post in posts]  # stage by stage, for the processor's caches
    return [render(judge(post, settings)) for post in posts]
