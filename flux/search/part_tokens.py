"""The tokens of a part in their one order, which the index and the annotation share."""

import hashlib
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa

import extract.model
import flux.corpus.texts.text
import flux.text
from flux.corpus.snapshot import Part, Snapshot
from flux.corpus.texts.text import Text, separate, text_of
from flux.search.arrays import Encoder, strings
from flux.text.words import DICTIONARIES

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


@cache
def tokens_edition(*further_files: str) -> str:
    """Changes with any upgrade that could give other tokens, or changes one of these files."""
    files = sorted(Path(flux.text.__file__).parent.glob("*.py"))
    files += map(Path, (extract.model.__file__, flux.corpus.texts.text.__file__, __file__))
    texts = [path.read_text("utf-8") for path in (*files, *map(Path, further_files))]
    versions = [*map(version, _LIBRARIES), DICTIONARIES, unicodedata.unidata_version]
    content = "\0".join([*texts, *versions])
    return hashlib.blake2b(content.encode(), digest_size=6).hexdigest()
