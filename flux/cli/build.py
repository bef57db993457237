"""flux build"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from flux.cli import options as shared
from flux.cli.declared import with_options
from flux.cli.terminal import progress_bars
from flux.errors import FluxError, UsageError
from flux.settings import Settings

log = logging.getLogger(__name__)

_SOURCES = (
    "URLs, URL lists, WARC or WACZ files, WordPress exports, corpora or a manifest; "
    "or one recipe.toml. - is standard input."
)


@with_options(Settings)
def command(
    settings: Settings,
    sources: Annotated[list[str] | None, Argument(metavar="SOURCE", help=_SOURCES)] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="CORPUS", help="The corpus folder.")
    ] = None,
    *,
    reset: shared.Reset = None,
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

    A corpus keeps every setting that is not given again. --reset takes one back.
    """
    from flux.cli.summary import print_summary
    from flux.pipeline.build import build_corpus
    from flux.store.folder import CorpusFolder

    sources, recipe = sources or [], None
    if any(source.lower().endswith(".toml") and "://" not in source for source in sources):
        if len(sources) > 1:
            raise UsageError("A recipe names its own sources. Give it alone.")
        from flux.pipeline.recipe import read_recipe  # loads Arrow, which a crawl has no room for

        recipe = read_recipe(sources[0])
        sources, settings = list(recipe.sources), recipe.settings.changed(settings)
        reset = [*recipe.reset, *(reset or ())]
        output, shards = output or recipe.output, recipe.shards if shards is None else shards
    if output is None:
        raise UsageError("Name the folder for the corpus: -o CORPUS.")

    with progress_bars() as progress:
        census = build_corpus(
            sources, output, settings,
            jobs=jobs, scheduler=scheduler, shards=shards, retry=retry, encoding=encoding,
            reset=reset or (), progress=progress,
        )  # fmt: skip
        if recipe:
            _name_further_settings(CorpusFolder(output).settings, settings)
            recipe.write_exports(CorpusFolder(output), progress)
    if not census.blogs:
        raise FluxError("No source led to a WordPress blog, so the corpus is empty.")
    print_summary(CorpusFolder(output))


def _name_further_settings(stored: Settings, recipe: Settings) -> None:
    """Settings from earlier runs make the corpus differ from what the recipe gives elsewhere."""
    if further := [name for name in stored.as_values() if name not in recipe.given()]:
        log.warning(
            "The corpus also has settings that the recipe does not name: %s. "
            "--reset all takes them back.",
            ", ".join(further),
        )
