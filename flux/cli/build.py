"""flux build"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from flux.cli import options as shared
from flux.cli import setting_options as of_corpus
from flux.cli.terminal import progress_bars
from flux.errors import FluxError, UsageError
from flux.settings import Settings

DEFAULT = Settings()

_SOURCES = (
    "URLs, URL lists, WARC or WACZ files, WordPress exports, corpora or a manifest; "
    "or one recipe.toml. - is standard input."
)


def command(
    context: Context,
    sources: Annotated[list[str] | None, Argument(metavar="SOURCE", help=_SOURCES)] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="CORPUS", help="The corpus folder.")
    ] = None,
    name: of_corpus.Name = DEFAULT.name,
    creators: of_corpus.Creators = None,
    corpus_version: of_corpus.CorpusVersion = None,
    description: of_corpus.Description = None,
    corpus_licence: of_corpus.CorpusLicence = None,
    lang: shared.Lang = None,
    min_words: shared.MinWords = DEFAULT.min_words,
    keep_threads: shared.KeepThreads = False,
    keep_undated: of_corpus.KeepUndated = False,
    keep_duplicates: of_corpus.KeepDuplicates = False,
    similarity: of_corpus.Similarity = DEFAULT.similarity,
    drop_marked: of_corpus.DropMarked = None,
    drop_gone: of_corpus.DropGone = False,
    drop_signal: of_corpus.DropSignal = None,
    keep_all: shared.KeepAll = False,
    licence: of_corpus.Licence = None,
    max_posts_per_blog: of_corpus.MaxPostsPerBlog = None,
    sample: of_corpus.Sample = None,
    seed: shared.Seed = DEFAULT.seed,
    rules: shared.Rules = None,
    keep_template: of_corpus.KeepTemplate = False,
    origins: of_corpus.Origins = None,
    follow_links: of_corpus.FollowLinks = 0,
    post_types: of_corpus.PostTypes = None,
    wpcom_api: of_corpus.WpcomApi = False,
    all_pages: of_corpus.AllPages = False,
    endpoint: shared.Endpoint = None,
    contact: shared.Contact = None,
    delay: shared.Delay = DEFAULT.delay,
    shared_hosts: of_corpus.SharedHosts = DEFAULT.shared_hosts,
    timeout: shared.Timeout = DEFAULT.timeout,
    max_pause: shared.MaxPause = DEFAULT.max_pause,
    max_pages: of_corpus.MaxPages = DEFAULT.max_pages,
    keep_tdm_reserved: of_corpus.KeepTdmReserved = False,
    allow_private: shared.AllowPrivate = False,
    retry: Annotated[bool, Option("--retry", help="Try again what has failed before.")] = False,
    shards: Annotated[
        int | None, Option(metavar="N", help="Parts of a new corpus; the most workers it can use.")
    ] = None,
    encoding: shared.Encoding = None,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Build a corpus from blogs or archives, or go on with one.

    With sources, the options are all the corpus's settings. Without, they change those it has.
    """
    from flux.cli.summary import print_summary
    from flux.pipeline.build import build_corpus, manifests_among
    from flux.pipeline.recipe import read_recipe
    from flux.store.folder import CorpusFolder

    sources, recipe, base = sources or [], None, DEFAULT
    if any(source.lower().endswith(".toml") and "://" not in source for source in sources):
        if len(sources) > 1:
            raise UsageError("A recipe names its own sources. Give it alone.")
        recipe = read_recipe(sources[0])
        sources, base = list(recipe.sources), recipe.settings
        output, shards = output or recipe.output, recipe.shards if shards is None else shards
    elif manifests := manifests_among(sources):
        base = manifests[0].settings
    if output is None:
        raise UsageError("Name the folder for the corpus: -o CORPUS.")
    if not sources and (output / "corpus.toml").exists():
        base = CorpusFolder(output).settings

    with progress_bars() as progress:
        settings = of_corpus.with_options(base, context)
        census = build_corpus(
            sources, output, settings,
            jobs=jobs, scheduler=scheduler, shards=shards, retry=retry, encoding=encoding,
            progress=progress,
        )  # fmt: skip
        if recipe:
            recipe.write_exports(CorpusFolder(output), progress)
    if not census.blogs:
        raise FluxError("No source led to a WordPress blog, so the corpus is empty.")
    print_summary(CorpusFolder(output))
