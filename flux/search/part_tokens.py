"""The tokens of a part in their one order, which the index and the annotation share."""

import unicodedata
from collections.abc import Iterator

import pyarrow as pa

from flux.corpus.snapshot import Part, Snapshot
from flux.corpus.texts.text import Text, separate, text_of
from flux.editions import edition
from flux.search.arrays import Encoder, strings
from flux.text.words import DICTIONARIES

_MODULES = ("extract.model", "flux.corpus.texts.text", "flux.text", __name__)
_LIBRARIES = ("icu4py", "regex", "stopwordsiso")


def texts_in(snapshot: Snapshot, part: Part) -> Iterator[Text]:
    """Each kept post, followed by its comments."""
    for post in snapshot.posts_in(part):
        yield from separate(text_of(post))


def value_tables(attribute: str, tokens: Encoder) -> dict[str, pa.Table]:
    """Two tables for one value a token: the lexicon, and each token's row in it."""
    return {
        f"{attribute}.lexicon": pa.table({"value": strings(tokens.values)}),
        f"{attribute}.ids": pa.table({"id": tokens.rows()}),
    }


def tokens_edition(*further_modules: str) -> str:
    """Changes with any upgrade that could give other tokens, or changes one of these modules."""
    unicode_data = (DICTIONARIES, unicodedata.unidata_version)
    return edition((*_MODULES, *further_modules), _LIBRARIES, unicode_data)
