"""What the writer of a format is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.described_blogs import without_described_blogs
from flux.corpus.texts.selection import Selection
from flux.corpus.texts.text import COLUMNS, Text
from flux.progress import Progress, silent
from flux.study.study_file import NamedQuestion
from flux.text.tokens import Tokeniser


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportJob:
    snapshot: Snapshot
    texts: Iterator[Text]  # selected and pseudonymised already; a blog's texts come together
    selection: Selection
    split_comments: bool  # comments are texts of their own
    tokeniser: Tokeniser
    raw_cells: bool = False  # cells of CSV are not guarded against spreadsheets
    pseudonymised: bool = False
    subcorpus: str | None = None  # its name, if the selection was given one
    study: Sequence[NamedQuestion] = ()  # for a deposit
    progress: Progress = silent

    @property
    def public_selection(self) -> Selection:
        """The filters, as the export may state them."""
        filters = without_described_blogs(self.selection)
        return filters.without_names() if self.pseudonymised else filters

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of the metadata, and then the makers' own, which a text need not have."""
        return (*COLUMNS, *self.snapshot.curation.columns)
