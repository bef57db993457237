"""Which words own the stop after them: abbreviations, initials and ordinals.

CLDR gives the abbreviations of seven languages, the months and days of all, and the languages
that write an ordinal with a stop. Its lists hold plain words too (`Go.`, `Art.`, Spanish `mar.`),
so they count only where the next word agrees. The short lists here are of words that never end a
sentence as plain words.
"""

from functools import lru_cache

import regex
import stopwordsiso
from icu4py.breakers import SentenceBreaker
from icu4py.messageformat import MessageFormat

# These stand before a name or a term, so no sentence ends with them.
_LEADING = {
    None: "Mr Mrs Ms Dr Prof St Sr Sra Mme Mlle vs cf e.g i.e z.B d.h bzw vgl ggf evtl inkl Nr",
    "ca": "Dra núm pàg",
    "cs": "tzv např tj resp Ing Mgr sv ul",
    "da": "hr jf pga",
    "de": "bspw ca sog Hr Fr zzgl exkl Abb Bd Tel geb ehem insb bzgl gem lt Dipl hl Mio Mrd",
    "en": "approx Mt Rev Gen Gov Sen Rep Capt Lt Col Sgt viz",
    "es": "EE Dra Srta Sres Dña Lic Ing Avda Av núm pág aprox",
    "fi": "esim ns ks vrt ts",
    "fr": "MM Mgr Pr Ste env",
    "hu": "pl kb ill ún dr",
    "it": "Sig sig Dott dott prof Avv avv Ing ing cfr pag es",
    "nl": "dr mr ir drs prof mgr dhr mevr bijv bv ca nr blz zgn incl excl",
    "no": "jf pga ca",
    "pl": "np tzw tj ul prof św wg",
    "pt": "Dra Exmo Av pág",
    "ru": "проф ул им св напр акад ср тов",
    "sv": "jfr pga",
    "tr": "Doç Av Sn örn bkz",
    "uk": "проф вул ім св напр",
}
# These can be the last word of a sentence, and then the one stop does for both.
_TRAILING = {
    None: "etc Inc Ltd Jr usw",
    "cs": "atd apod",
    "de": "Str Std Min Jh Jhd Co uvm",
    "en": "Co Corp Bros Ave Blvd Dept",
    "es": "UU Ud Uds Vd hab",
    "fi": "jne yms tms ym",
    "hu": "stb",
    "it": "ecc",
    "nl": "enz",
    "pl": "itd itp",
    "ru": "др пр г гг в вв см руб тыс коп стр",
    "sv": "osv",
    "tr": "vb",
}
_NUMBERED = frozenset(
    """no nos nr fig figs vol vols art pp ch chap cap kap abs tab op eq eqn sec sect ex ep ed
    ref tel anm aufl ziff afb éd réf tél рис табл гл ст""".split()  # noqa: SIM905
)
_NO_VOWEL = regex.compile(r"(?i)(?!h+m+$|m{3})[b-df-hj-np-tv-xzбвгджзклмнпрстфхцчшщ]{1,4}")
_ORDINAL = regex.compile(r"\d{1,3}|\d\d?\.\d\d?|\d\d?\.?[-–/]\d\d?|[IVX]{2,5}")
_LONGEST = 6  # letters


def is_abbreviation(word: str, language: str | None) -> bool:
    """Whether a stop after `word` belongs to it, whatever follows."""
    return word in _listed(language)


def is_leading(word: str, language: str | None) -> bool:
    """Whether `word` is an abbreviation with which no sentence ends."""
    return _listed(language).get(word, False)


@lru_cache(1 << 14)
def may_be_abbreviation(word: str, language: str | None) -> bool:
    """Whether `word` is taken for an abbreviation if the sentence plainly goes on after it."""
    if not word.isalpha() or len(word) > _LONGEST or (word.isupper() and len(word) > 1):
        return False
    if _NO_VOWEL.fullmatch(word):
        return True
    return not is_function_word(word, language) and _is_in_cldr(word, language)


def is_abbreviation_before_name(word: str, language: str | None) -> bool:
    """Whether CLDR lists `word`, and it cannot be mistaken for a plain word."""
    if language in ("en", "de") or (word.isascii() and word.islower()):
        return False
    return may_be_abbreviation(word, language) and _is_in_cldr(word, language)


def is_abbreviation_before_number(word: str, language: str | None) -> bool:
    """`Fig. 3`, `no. 7`, `Jan. 9`"""
    return word.lower() in _NUMBERED or word.lower() in _short_months_and_days(language or "en")


def may_be_ordinal(word: str, language: str | None) -> bool:
    return _has_stop_in_ordinals(language) and _ORDINAL.fullmatch(word) is not None


def is_function_word(word: str, language: str | None) -> bool:
    return word.lower().replace("’", "'").rstrip("'") in function_words(language or "en")


@lru_cache(256)
def function_words(language: str) -> frozenset[str]:
    return frozenset(stopwordsiso.stopwords(language))


@lru_cache(256)
def _listed(language: str | None) -> dict[str, bool]:
    """Each listed word, also as it begins a sentence, and whether it is a leading one."""
    return {
        form: words is _LEADING
        for words in (_TRAILING, _LEADING)
        for word in f"{words[None]} {words.get(language, '')}".split()
        for form in (word, word[0].upper() + word[1:])
    }


@lru_cache(1 << 14)
def _is_in_cldr(word: str, language: str | None) -> bool:
    if language not in ("de", "en", "es", "fr", "it", "pt", "ru"):
        return False
    return len(list(SentenceBreaker(f"{word}. Aa", f"{language}@ss=standard"))) == 1


@lru_cache(256)
def _has_stop_in_ordinals(language: str | None) -> bool:
    return not language or MessageFormat("{n,ordinal}", language).format({"n": 3}) == "3."


@lru_cache(256)
def _short_months_and_days(language: str) -> frozenset[str]:
    from babel import Locale, UnknownLocaleError  # slow to load

    try:
        locale = Locale.parse(language)
    except (UnknownLocaleError, ValueError):
        return frozenset()
    short, wide = (
        {
            name.lower().rstrip(".")
            for names in (locale.months, locale.days)
            for name in names["format"][width].values()
        }
        for width in ("abbreviated", "wide")
    )
    return frozenset(short - wide | {"sept"} - wide)
