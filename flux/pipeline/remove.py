"""Taking a blog, a post or a comment out of a corpus for good."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import UTC, datetime

from detect.urls import blog_key
from extract.comment_keys import comment_key
from extract.redact import Removed
from flux.corpus.census import Census, take_census
from flux.corpus.current import has_older_snapshots
from flux.corpus.decisions import Decision, read_decisions, write_decisions
from flux.corpus.labels import read_labels
from flux.corpus.reading import open_snapshot
from flux.corpus.tei_files import ledger_path
from flux.corpus.tei_names import tei_path
from flux.engine import Engine
from flux.errors import DamagedCorpus, FluxError, UnfinishedCorpus
from flux.files import delete_file
from flux.lines import printable
from flux.pipeline.finishing import finish_offline
from flux.pipeline.moving_labels import forget_removed_labels
from flux.pipeline.removal_targets import RemovalFinder, RemovalTarget
from flux.pipeline.uploads import discard_uploaded_texts
from flux.pipeline.workspace import hold
from flux.progress import Progress, silent
from flux.store.database import database_fault
from flux.store.erase import Traces, erase_traces, find_traces
from flux.store.folder import CorpusFolder
from flux.store.removals import Removal, read_removals, write_removals
from flux.store.shard import Shards
from flux.store.state import BlogState

log = logging.getLogger(__name__)


def remove_from_corpus(
    folder: str | os.PathLike[str],
    targets: str | Iterable[str],
    *,
    with_copies: bool = False,
    dry_run: bool = False,
    on_target: Callable[[str], object] = lambda _: None,
    jobs: int | None = 1,
    progress: Progress = silent,
) -> Census:
    """Erase blogs, named by their base URLs, or posts and comments, named by their URLs or ids.

    Their WARC records are overwritten, and later builds and updates leave them out. If any target
    is not in the corpus, or a record that may hold one is damaged, nothing is removed.
    `on_target` gets a line that names each that went, or in a `dry_run` would go.
    """
    corpus = CorpusFolder(folder)
    with Engine(jobs) as engine, hold(corpus.path, engine, progress):
        found, copies = _find(corpus, [targets] if isinstance(targets, str) else targets)
        if with_copies:
            found, copies = found + copies, []
        _require_readable(corpus, found)
        traces = _trace(corpus, [each for target in found for each in target.removals()])
        _require_erasable(corpus, found)
        successors = _successors(copies)
        if not dry_run:
            _exclude(corpus, successors)
            decisions = read_decisions(corpus.path)
            _erase(corpus, found, traces)
            finish_offline(corpus, engine, progress)
            if staying := _still_there(corpus, found):
                write_decisions(corpus.path, decisions)  # a failed removal undoes no exclusion
                finish_offline(corpus, engine, progress)
                raise FluxError(
                    f"The {staying} cannot be told from the rest of its page, and stays."
                )
        for target in found:
            on_target(printable(str(target)))
        for copy in copies:
            log.warning(
                "The %s has the same text and %s. To erase it too, use its URL or --with-copies.",
                copy,
                "is excluded from the outputs" if copy in successors else "stays",
            )
    return take_census(corpus)


def _find(
    corpus: CorpusFolder, names: Iterable[str]
) -> tuple[list[RemovalTarget], list[RemovalTarget]]:
    with ExitStack() as stack:
        snapshot = None
        with suppress(UnfinishedCorpus):  # a whole blog can go before its build has ended
            snapshot = stack.enter_context(open_snapshot(corpus))
        finder = stack.enter_context(closing(RemovalFinder(corpus, snapshot)))
        found = list({t.removal: t for name in names for t in finder.find(name)}.values())
        return found, finder.copies(found)


def _successors(copies: list[RemovalTarget]) -> list[RemovalTarget]:
    """The copies that were dropped in favour of something removed, and would be kept instead."""
    staying = {copy.post.id for copy in copies if copy.post}
    return [
        copy
        for copy in copies
        if copy.post and copy.post.duplicate_of and copy.post.duplicate_of not in staying
    ]


def _exclude(corpus: CorpusFolder, copies: list[RemovalTarget]) -> None:
    """Exclude the copies. They are not erased, since one may be the true original."""
    exclusions = [
        Decision(
            time=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
            action="exclude",
            scope="post",
            target=copy.post.id or "",
            url=copy.url,
            blog=blog_key(copy.removal.blog),
            why="a copy of a removed post",
        )
        for copy in copies
        if copy.post
    ]
    if exclusions:
        corpus.mark_unfinished()
        write_decisions(corpus.path, [*read_decisions(corpus.path), *exclusions])


def _require_readable(corpus: CorpusFolder, found: list[RemovalTarget]) -> None:
    """Raise unless publishing can read all that it needs, so that no removal stops halfway."""
    corpus.rule_texts()
    read_decisions(corpus.path)
    read_labels(corpus.path)
    for shard in {corpus.shard_of(target.removal.blog) for target in found}:
        for path in (corpus.posts_path(shard), ledger_path(corpus.path, shard)):
            if path.exists() and (fault := database_fault(path, quick=True)):
                cause = f"posts/{path.name} {fault}, so nothing was removed"
                raise DamagedCorpus(corpus.path, cause)


def _require_erasable(corpus: CorpusFolder, found: list[RemovalTarget]) -> None:
    """Raise unless each comment without a number can be found in the archived pages."""
    for target in found:
        if target.kind == "comment" and any(not comment.id for comment in target.comments):
            [traces] = _trace(corpus, [target.removal]).values()
            if not traces.entries:
                raise FluxError(
                    f"The {target} cannot be told from the rest of its page, so nothing was "
                    "removed. Remove its post."
                )


def _trace(corpus: CorpusFolder, removals: list[Removal]) -> dict[str, Traces]:
    """Each blog's records to rewrite. Raises `DamagedCorpus` unless all of them can be read."""
    by_blog: dict[str, dict[str, int | None]] = defaultdict(dict)
    for removal in removals:
        by_blog[removal.blog][removal.url] = removal.post_id
    traces = {}
    with Shards(corpus) as shards:
        for url, going in by_blog.items():
            shard = shards.of(url)
            if not (blog := shard.state.blog(url)):
                raise DamagedCorpus(corpus.path, f"its state does not know {url}")
            if blog.key in shard.state.unerased():
                going |= shard.state.removals(blog.key)
            if url in going:
                blog = replace(blog, state=BlogState.REMOVED)
            traces[url] = find_traces(shard, blog, Removed.of(going, corpus.rule_texts()))
            if damaged := traces[url].damaged:
                cause = f"{damaged[0].place} cannot be read, so nothing was removed"
                raise DamagedCorpus(corpus.path, cause)
    return traces


def _erase(corpus: CorpusFolder, found: list[RemovalTarget], traces: dict[str, Traces]) -> None:
    """List the removals, then erase them. After a kill, the next run completes what is listed."""
    corpus.mark_unfinished()
    discard_uploaded_texts(corpus.path)
    removals = {each for target in found for each in target.removals()}
    write_removals(corpus, read_removals(corpus) | removals)
    _forget_decisions(corpus, found)  # only now, when the list keeps out what they excluded
    forget_removed_labels(corpus)
    with Shards(corpus) as shards:
        for removal in removals:
            removal.enter(shards.of(removal.blog).state)
        for url, of_blog in traces.items():
            shard = shards.of(url)
            blog = shard.state.blog(url)
            assert blog
            erase_traces(shard, blog, of_blog)


def _forget_decisions(corpus: CorpusFolder, found: list[RemovalTarget]) -> None:
    """Delete the decisions on what is removed, since one can hold a name or a title."""
    going = {(target.kind, target.url) for target in found}
    blogs = {blog_key(url) for kind, url in going if kind == "blog"}
    comments = {
        f"{target.post.id}_{comment_key(comment)}"
        for target in found
        for comment in target.comments
        if target.post
    }
    decisions = read_decisions(corpus.path)
    staying = [
        each
        for each in decisions
        if each.blog not in blogs
        and each.target not in comments
        and going.isdisjoint({(each.scope, each.url), ("post", each.url.partition("#")[0])})
    ]
    if staying != decisions:
        write_decisions(corpus.path, staying)


def _still_there(corpus: CorpusFolder, found: list[RemovalTarget]) -> RemovalTarget | None:
    """A target that readers still see, if there is one."""
    if has_older_snapshots(corpus):
        log.warning(
            "A reader still has the state before the removal open, so its files in published/ "
            "hold the removed text. Once that has ended, run this command again."
        )
    with suppress(UnfinishedCorpus), open_snapshot(corpus) as snapshot:
        for target in found:
            if not (before := target.post):
                continue
            now = snapshot.get(before.id or "", corpus.shard_of(target.removal.blog))
            if now is None:  # also if the ledger of the TEI files was lost
                delete_file(corpus.path / tei_path(before))
            elif target.kind == "post" or not set(map(comment_key, now.comments)).isdisjoint(
                map(comment_key, target.comments)
            ):
                return target
    return None
