"""flux demo"""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from flux.cli.options import Quiet
from flux.errors import UsageError
from flux.shell import shell_word


def command(
    output: Annotated[
        Path, Option("--output", "-o", metavar="CORPUS", help="The folder to build it in.")
    ] = Path("flux-demo"),
    quiet: Quiet = False,
) -> None:
    """Build a corpus from three bundled, fictional blogs, offline."""
    from flux.cli.summary import print_summary
    from flux.cli.terminal import progress_bars
    from flux.demo import ARCHIVE, SETTINGS
    from flux.pipeline.build import build_corpus
    from flux.store.folder import CorpusFolder

    if (output / "corpus.toml").exists() and CorpusFolder(output).settings.name != SETTINGS.name:
        raise UsageError(f"{output} is another corpus. Name a new folder for the demo with -o.")
    with progress_bars() as progress:
        build_corpus([str(ARCHIVE)], output, SETTINGS, progress=progress)
    print_summary(CorpusFolder(output))
    if not quiet:
        echo(_hints(shell_word(str(output))))


def _hints(corpus: str) -> str:
    return f"""
Look at the TEI files and the report, or try:
  flux search {corpus} Wasser
  flux export {corpus} --format jsonl
  flux validate {corpus}
  flux build URL-OF-A-BLOG -o my-corpus
Or read, search and curate it in your browser:
  flux serve {corpus}"""
