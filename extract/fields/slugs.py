"""The slugs that WordPress makes of the names of people and terms."""

import re
from functools import lru_cache
from unicodedata import normalize
from urllib.parse import unquote

_NOT_OF_A_SLUG = re.compile(r"[\W_]+")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


def slug_of(href: str) -> str:
    """The last part of the address of an archive."""
    return href.removesuffix("index.html").rstrip("/").rpartition("/")[2].rpartition("=")[2]


def bare(slug: str) -> str:
    """Its letters and digits, without accents."""
    return _NOT_OF_A_SLUG.sub("", normalize("NFKD", unquote(slug).lower()))


@lru_cache(1024)
def spellings(name: str) -> frozenset[str]:
    """The `bare` slugs that WordPress would make of a name."""
    return frozenset(map(bare, (name, name.lower().translate(_UMLAUTS))))
