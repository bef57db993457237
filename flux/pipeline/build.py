"""A build: sources in, a corpus out. Every stage can be killed, and goes on where it was."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from flux.corpus.census import Census, take_census
from flux.engine import Engine
from flux.errors import UsageError
from flux.export.differences import compare
from flux.export.manifest import Manifest, is_manifest, read_manifest
from flux.garbage import rare_collections
from flux.inputs.sources import Source, open_sources
from flux.pipeline.corpus_intake import add_blogs_of
from flux.pipeline.crawling import (
    crawl,
    pauses_of,
    reopen_failures,
    reopen_for_more,
    require_no_pause,
)
from flux.pipeline.export_intake import add_export, check_export
from flux.pipeline.intake import add_seeds, copy_archives, count_losses
from flux.pipeline.links import follow_links
from flux.pipeline.outputs import extract_and_select, publish
from flux.pipeline.workspace import check_settings, describe, existing_corpus, hold
from flux.progress import Progress, silent
from flux.settings import Settings
from flux.store.deposit_note import PAYLOAD
from flux.store.folder import DESCRIPTION, CorpusFolder
from flux.store.sampling_methods import add_methods, read_methods
from flux.store.state import Seed

log = logging.getLogger(__name__)

# What failed before may work once one of these has changed.
_REACH = ("allow_private", "origins", "endpoint", "keep_tdm_reserved", "max_pages")


def build_corpus(
    sources: Source | Iterable[Source],
    folder: str | os.PathLike[str],
    settings: Settings | None = None,
    *,
    jobs: int | None = 1,
    scheduler: str | None = None,
    shards: int | None = None,
    retry: bool = False,
    reset: str | Iterable[str] = (),
    encoding: str | None = None,
    progress: Progress = silent,
) -> Census:
    """Make a corpus in `folder` from its sources, or go on with it.

    Sources are URLs, URL lists, WARC or WACZ files, WordPress's exports, manifests and corpora.
    A corpus keeps each setting that `settings` was not made with, except those named in `reset`.
    A new corpus begins with a manifest's settings. With `retry`, seeds and blogs that failed are
    tried again. A blog that fails does not raise: the result counts it. A platform or archive that
    keeps refusing raises `FluxError`, after all else is done.
    """
    arguments = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    folder = Path(folder)
    old = existing_corpus(folder)
    manifests, others = _manifests_among(arguments), _corpora_among(arguments)
    settings = _settings_so_far(old, manifests).changed(settings, reset)
    for name in sorted({name for manifest in manifests for name in manifest.own_decisions}):
        if not getattr(settings, name):
            message = "The manifest's corpus was built with --%s. Add it if you may do the same."
            log.warning(message, name.replace("_", "-"))
    rules = check_settings(settings, old, shards)
    with open_sources((a for a in arguments if not _is_manifest(a)), exports=True) as given:
        urls = chain(given.urls(encoding=encoding), *(manifest.blogs() for manifest in manifests))
        first = list(islice(urls, 1))  # so that a wrong call leaves no folder behind
        if not (first or given.archives or given.exports or (old and not arguments)):
            raise UsageError("There is nothing to build from: no URL and no WARC file was given.")
        exports = {path: check_export(path, given.name_of(path)) for path in given.exports}
        with Engine(jobs, scheduler) as engine, hold(folder, engine, progress):
            if old and (
                retry or any(getattr(settings, n) != getattr(old.settings, n) for n in _REACH)
            ):
                old.mark_unfinished()
                reopen_failures(old)
            if old:
                reopen_for_more(old, settings)
            corpus = describe(folder, settings, rules, shards, map(str, arguments))
            for other in others:
                add_blogs_of(corpus, other)
            copy_archives(corpus, {path: given.name_of(path) for path in given.archives}, progress)
            for path, blogs in exports.items():
                add_export(corpus, path, given.name_of(path), blogs)
            add_seeds(corpus, map(Seed, chain(first, urls)))
            add_methods(corpus.path, chain(given.methods, *(read_methods(o.path) for o in others)))
            for name, count in given.rejected.items():
                count_losses(corpus, name, Counter(rejected_line=count))
            run_stages(corpus, engine, progress, thorough=not arguments)
            for manifest in manifests:
                _report_differences(manifest.path, corpus)
            require_no_pause(corpus, "flux build -o")
    return take_census(corpus)


@rare_collections()
def run_stages(
    corpus: CorpusFolder, engine: Engine, progress: Progress, *, thorough: bool = False
) -> None:
    pauses_of(corpus).begin_run()
    while True:
        crawl(corpus, engine, progress)
        extract_and_select(corpus, engine, progress)
        if not follow_links(corpus, engine):
            break
    publish(corpus, engine, progress, thorough=thorough)


def _settings_so_far(old: CorpusFolder | None, manifests: list[Manifest]) -> Settings:
    if old is None:
        return manifests[0].settings if manifests else Settings()
    if manifests:
        log.info("The corpus keeps its own settings. A manifest's apply only to a new corpus.")
    return old.settings


def _manifests_among(sources: Iterable[Source]) -> list[Manifest]:
    return [read_manifest(Path(source)) for source in sources if _is_manifest(source)]


def _is_manifest(argument: Source) -> bool:
    return os.path.isfile(argument) and is_manifest(Path(argument))  # noqa: PTH113 (never raises)


def _corpora_among(arguments: list[Source]) -> list[CorpusFolder]:
    corpora = [CorpusFolder(argument) for argument in arguments if _is_corpus(argument)]
    for corpus in corpora:
        if corpus.deposit:
            raise UsageError(
                f"{corpus.path.parent} is a deposit, which has no archived pages. Query it as it "
                f"is, or download its blogs again with flux build {corpus.path / 'manifest.jsonl'}."
            )
    return corpora


def _is_corpus(argument: Source) -> bool:
    descriptions = Path(argument, DESCRIPTION), Path(argument, PAYLOAD, DESCRIPTION)
    return any(map(os.path.isfile, descriptions))  # which, unlike Path's method, never raises


def _report_differences(manifest: Path, corpus: CorpusFolder) -> None:
    counts = ", ".join(
        f"{n} {kind.replace('_', ' ')}" for kind, n in compare(manifest, corpus).items()
    )
    log.info("Against %s: %s. See report/manifest-differences.csv.", manifest, counts)
