"""The options of an export, for the command and the function alike."""

from dataclasses import dataclass
from typing import Literal

from flux.corpus.texts.selection import EVERYTHING, Selection
from flux.options import Options, option

FormatName = Literal[
    "jsonl", "csv", "parquet", "vrt", "conllu", "txt", "tei", "convokit", "manifest", "deposit"
]
TokeniserName = Literal["builtin", "somajo"]


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Options):
    format: FormatName = option("jsonl", "What to write.")  # noqa: RUF009 - a text
    split_comments: bool = option(False, "Make each comment a text of its own.")
    dropped: bool = option(False, "Add the dropped posts, with the reason.")
    pseudonymise: bool = option(False, "Replace names, e-mail addresses and phone numbers.")
    keep_words: str | None = option(None, "Words that no pseudonym is to replace.", metavar="FILE")
    hide_words: str | None = option(
        None, "Further words to replace with pseudonyms.", metavar="FILE"
    )
    replacements: str | None = option(
        None, "List all that was replaced, as CSV, for review.", metavar="FILE"
    )
    study: str | None = option(
        None, "Questions whose tables a deposit is to carry.", metavar="FILE"
    )
    tokeniser: TokeniserName = option("builtin", "For vrt and conllu.")  # noqa: RUF009 - a text
    selection: Selection = EVERYTHING
