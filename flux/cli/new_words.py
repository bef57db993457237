"""flux new-words"""

from flux.cli.declared import with_options
from flux.cli.options import Commands, CorpusFolder, Quiet, RawCells
from flux.cli.questions import print_table
from flux.search.questions import NewWordsQuestion


@with_options(NewWordsQuestion)
def command(
    question: NewWordsQuestion,
    corpus: CorpusFolder,
    *,
    commands: Commands = False,
    raw_cells: RawCells = False,
    quiet: Quiet = False,
) -> None:
    """List the words of which no use is certain before --since DATE."""
    print_table(corpus, question, raw_cells, commands)
