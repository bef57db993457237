"""A user's lists of the words that are not new to them."""

import logging
from collections.abc import Iterable
from pathlib import Path

from flux.errors import UsageError
from flux.search.spellings import solid_key
from seeds.failures import SeedError
from seeds.wordlists import read_terms

log = logging.getLogger(__name__)


def read_known_words(files: Iterable[str], encoding: str | None) -> set[str]:
    """The `solid_key` of each word. What follows a slash, as in Hunspell's lists, is no part."""
    known: set[str] = set()
    for file in map(Path, files):
        if not file.is_file():
            raise UsageError(f"The list of known words {file} does not exist.")
        try:
            entries = {term.partition("/")[0] for _, term in read_terms(file, encoding)}
        except SeedError as error:
            raise UsageError(str(error)) from None
        words = {entry for entry in entries if " " not in entry}
        if not words:
            raise UsageError(f"{file} holds no words. Give one on each line.")
        if phrases := entries - words:
            message = "%s: entries of several words, which no row can match: %d, such as %r."
            log.warning(message, file, len(phrases), min(phrases)[:60])
        known.update(map(solid_key, words))
    return known
