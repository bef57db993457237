"""One rough spelling for a name in Cyrillic and in Latin letters: Андрей, Andrey and Andrei."""

import re
from functools import lru_cache

from flux.export.lookups import possible_stems, stem_of

CYRILLIC_LANGUAGES = frozenset(["be", "bg", "kk", "mk", "ru", "sr", "uk"])

_CYRILLIC = re.compile("[а-џґ]")
_LATIN = str.maketrans(
    dict(
        zip(
            "абвгґдеёєэзиіїйјыклмнопрстуўфхцчћшщж",
            "abvggdeeeeziiiiiiklmnoprstuufhcccssz",
            strict=True,
        )
    )
    | {"ю": "iu", "я": "ia", "љ": "l", "њ": "n", "ђ": "d", "џ": "dz", "ь": "", "ъ": ""}
)
# What the ways of transliterating differ in.
_ROUGH = [
    (re.compile(spelling), rough)
    for spelling, rough in {
        "x": "ks", "w": "v", "ph": "f", "[jy]": "i", "shch|sch|sh": "s", "zh": "z", "kh": "h",
        "t?ch|ts": "c", "ie": "e", r"(.)\1+": r"\1",
    }.items()
]  # fmt: skip
_SHORTEST = 3  # letters


def is_cyrillic(term: str) -> bool:
    return _CYRILLIC.match(term) is not None


def spellings_of_name(term: str) -> list[str]:
    """The rough spelling of a name, and of its stem."""
    return [_rough(term), stem_of(_rough(term)).removesuffix("i")]


def spellings_of_word(term: str) -> list[str]:
    """The rough spelling of a word, and of its stems if it may be declined."""
    stems = possible_stems(term) if is_cyrillic(term) else ()
    return [each for each in map(_rough, (term, *stems)) if len(each) >= _SHORTEST]


@lru_cache(1 << 14)
def _rough(term: str) -> str:
    term = term.translate(_LATIN)
    for spelling, rough in _ROUGH:
        term = spelling.sub(rough, term)
    return term
