"""Ending a run without the network, from what the WARC files hold."""

import logging

from flux.corpus.census import crawl_progress
from flux.corpus.current import has_snapshot
from flux.engine import Engine
from flux.pipeline.outputs import extract_and_select, publish
from flux.progress import Progress
from flux.store.erase import erase_removed
from flux.store.folder import CorpusFolder
from flux.store.shard import Shard

log = logging.getLogger(__name__)


def finish_offline(
    corpus: CorpusFolder, engine: Engine, progress: Progress, *, partly: bool = False
) -> None:
    """Extract, select and publish. The caller holds the corpus.

    Half a first download is published only if `partly` says so.
    """
    done, total = crawl_progress(corpus)
    if done < total and not (partly or has_snapshot(corpus)):
        for number in corpus.state_shards():
            with Shard(corpus, number) as shard:
                erase_removed(shard)
    else:
        extract_and_select(corpus, engine, progress)
        publish(corpus, engine, progress)
    if done < total:
        log.warning(
            "The download of %d seeds and blogs has not ended. To go on: flux build -o %s",
            total - done,
            corpus.path,
        )
