"""flux collocations"""

from flux.cli.declared import with_options
from flux.cli.options import Commands, CorpusFolder, Quiet, RawCells
from flux.cli.questions import print_table
from flux.search.questions import CollocationsQuestion


@with_options(CollocationsQuestion)
def command(
    question: CollocationsQuestion,
    corpus: CorpusFolder,
    *,
    commands: Commands = False,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """List the words that go with a word or pattern."""
    print_table(corpus, question, raw_cells, commands)
