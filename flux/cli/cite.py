"""flux cite"""

from flux.cli.declared import with_options
from flux.cli.options import CorpusFolder, Quiet
from flux.corpus.texts.selection import Selection


@with_options(Selection)
def command(selection: Selection, corpus: CorpusFolder, *, quiet: Quiet = False) -> None:
    """Print the citation of a corpus, a subcorpus or a deposit."""
    from flux.export.destination import standard_output
    from flux.report.citing import cite_corpus

    print(cite_corpus(corpus, selection), file=standard_output())
