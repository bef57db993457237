"""Words that lean on another, which Universal Dependencies makes tokens: l', n't, -tu.

A text quotes other languages, and a short comment has none that is known. So the commonest
elisions and the English clitics are parted wherever they do not clash with the text's language.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_APOSTROPHES = frozenset("'’´`‘ʼ")
_PLAIN_SIGNS = str.maketrans(dict.fromkeys(_APOSTROPHES, "'") | dict.fromkeys("‐‑", "-"))
_VOWEL = "[aeiouyhàâäæéèêëíìîïóòôöœúùû]"
_NEVER = "(?!)"

_FRENCH = "[cçdjlmnsty]|qu|jusqu|lorsqu|puisqu|quoiqu"
_ITALIAN = "(?:a|da|de|ne|su|co|que|be)ll|un|quest|quant|nessun|qualcos|tutt|anch|senz|dov|com|cos"
_GREEK = "[σμντθκ]|απ|γι|κατ|παρ|μετ|επ|υπ|εξ|αφ|καθ"
# A small letter shows that this is no name like D'Arcy or N'Djamena.
_FOREIGN_ELISION = rf"(?-i:(?![A-Z]'[A-Z]))(?:{_FRENCH}|{_ITALIAN})'(?={_VOWEL}\w|[aàèy]$)"
_ROMANCE_ELISION = rf"(?-i:(?![MN]'[B-DF-GJ-NP-TV-XZ][a-z]))(?:{_FRENCH}|{_ITALIAN})'(?!s$)"
_ELISIONS: dict[str | None, str] = {
    **dict.fromkeys((None, "fr", "ca", "oc", "co", "wa", "lb"), _ROMANCE_ELISION),
    **dict.fromkeys(("br", "cy", "ga", "gd", "mt", "tr", "az", "uz"), _NEVER),
    "it": rf"{_ROMANCE_ELISION}|[a-z]*[b-df-hj-np-tv-z]'(?={_VOWEL})",
    "el": f"(?:{_GREEK})'",
    "ro": "(?:[cilmnsv]|[lnt]e|mi|[țţșş]i|(?:în|din|prin)tr)-(?=[aeiol]|[mnsșşțţ].?$)",
}

_ENGLISH_NEGATION = "n't"
_ENGLISH = f"{_ENGLISH_NEGATION}|'(?:s|re|ve|ll|d|m)"
_FRENCH_PRONOUN = "(?:-t)?-(?:ils?|elles?|on)|-(?:je|tu|[nv]ous|ce|[mt]oi|lui|leur|les?|la|y|en)"
_FRENCH_PRONOUN += "|-[mt]'en"
_ENCLITICS: dict[str | None, str] = {
    # In these, 's is a plural or another ending: auto's.
    **dict.fromkeys(("nl", "af", "fy", "tr", "az", "br", "cy"), _ENGLISH_NEGATION),
    **dict.fromkeys((None, "fr"), f"{_ENGLISH}|{_FRENCH_PRONOUN}|-(?:là|ci)"),
    "ca": "-(?:[mts]e|l[aio]|les|los|[nv]os|us|ne|hi|ho|[mtsl]'(?:hi|ho))|'(?:[mtsln]|ls|ns)",
    "pt": f"{_ENGLISH}|-(?:[mts]e|lhes?|[nv]os|[ln]?[oa]s?)",
}
_HYPHENATING = (None, "ca", "fr", "pt", "ro")
# Words of their own, though they are built like a word with clitics.
_WHOLE = re.compile(
    r"rendez-vous|c'est-à-dire|(?:celui|celles?|ceux|par|de|jusque)-(?:ci|là)|chez-\w+|"
    r"qu'en-dira-t-on|m'as-tu-vu|je-m'en-\w+|(?:add|hands|head|roll|clip|spot|come)-on|"
    r"y'all|garde-à-vous|s'mores?",
    re.IGNORECASE,
)
# Words that have lost their end or their beginning, and keep the apostrophe: un po', 't is.
_CUT_SHORT = {"it": r"po|mo|be|e|di|da|fa|va|sta|piu|gia|puo|cosi|pero|cioe|\w+(?:che|ita)"}
_BEHEADED = {"nl": "[tsnkm]|ns", "af": "[nt]", "fy": "[tne]", "en": "em|til|tis|twas|cause"}


class _Rules(NamedTuple):
    elision: re.Pattern[str]
    enclitic: re.Pattern[str]
    cut_short: re.Pattern[str]
    beheaded: re.Pattern[str]


_LONGEST_WORD = 80  # characters; what is longer is no word, and would take quadratic time


@lru_cache(256)
def clitic_signs(language: str | None) -> re.Pattern[str]:
    """The signs without which a run has no clitic: apostrophes, and in some languages hyphens."""
    hyphens = "‐‑-" if language in _HYPHENATING else ""
    return re.compile(f"[{''.join(_APOSTROPHES)}{hyphens}]")


def part_clitics(tokens: list[str], language: str | None) -> list[str]:
    """The tokens of one run of non-spaces, with each clitic parted from its word."""
    rules = _rules(language)
    if not _APOSTROPHES.isdisjoint(tokens):
        tokens = _with_apostrophes(tokens, rules)
    return [
        part
        for token in tokens
        for part in (_parts(token, rules) if _may_have_clitic(token) else [token])
    ]


def _may_have_clitic(token: str) -> bool:
    return (not token.isalnum() or "ʼ" in token) and _may_be_word(token)


def _may_be_word(token: str) -> bool:
    return token[0].isalnum() and len(token) <= _LONGEST_WORD and "/" not in token


def _with_apostrophes(tokens: list[str], rules: _Rules) -> list[str]:
    """Join an apostrophe to the word whose end or beginning it stands for. Others are quotes."""
    joined: list[str] = []
    is_quoted = False
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        last = joined[-1] if joined else ""
        if token in _APOSTROPHES and _may_be_word(last or " ") and not is_quoted:
            word = _parts(last, rules)[-1]
            is_joined = bool(rules.elision.fullmatch(f"{word}'") or rules.cut_short.fullmatch(word))
        elif last in _APOSTROPHES and following not in _APOSTROPHES:
            # After a sign, as in (Bob)'s, a clitic has no word to be parted from.
            is_clitic = len(joined) > 1 and rules.enclitic.fullmatch(f"'{token}")
            is_joined = bool(is_clitic or rules.beheaded.fullmatch(token.partition("-")[0]))
        else:
            is_joined = False
        if is_joined:
            joined[-1] += token
        else:
            joined.append(token)
            is_quoted |= token in _APOSTROPHES
    return joined


def _parts(word: str, rules: _Rules) -> list[str]:
    plain = word.translate(_PLAIN_SIGNS)
    if _WHOLE.fullmatch(plain):
        return [word]
    if (elision := rules.elision.match(plain)) and elision.end() < len(word):
        return [word[: elision.end()], *_parts(word[elision.end() :], rules)]
    if enclitic := rules.enclitic.search(plain, 1):
        return [*_parts(word[: enclitic.start()], rules), word[enclitic.start() :]]
    return [word]


@lru_cache(256)
def _rules(language: str | None) -> _Rules:
    patterns = (
        _ELISIONS.get(language, _FOREIGN_ELISION),
        f"(?:{_ENCLITICS.get(language, _ENGLISH)})$",
        _CUT_SHORT.get(language or "", _NEVER),
        _BEHEADED.get(language or "", _NEVER),
    )
    return _Rules(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))
