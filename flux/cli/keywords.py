"""flux keywords"""

from flux.cli.declared import with_options
from flux.cli.options import Commands, CorpusFolder, Quiet, RawCells
from flux.cli.questions import print_table
from flux.search.questions import KeywordsQuestion


@with_options(KeywordsQuestion)
def command(
    question: KeywordsQuestion,
    corpus: CorpusFolder,
    *,
    commands: Commands = False,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """List the words that are typical of a subcorpus."""
    print_table(corpus, question, raw_cells, commands)
