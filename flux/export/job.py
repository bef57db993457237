"""What the writer of a format is given."""

from collections.abc import Iterator
from dataclasses import dataclass

from flux.corpus.folder import Corpus
from flux.export.texts import Text
from flux.export.tokens import Tokeniser
from flux.selection import Selection


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    corpus: Corpus
    texts: Iterator[Text]  # selected and pseudonymised already; a blog's texts come together
    selection: Selection
    split_comments: bool  # comments are texts of their own
    tokeniser: Tokeniser
