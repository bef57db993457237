"""A person's name, told from the words that a theme sets around it."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files

from extract.dates.parse import read_date

_WORDS = tomllib.loads((files("extract") / "data" / "bylines.toml").read_text("utf-8"))


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


BY, POSTED, _AUTHOR, _SAYS, _ON, _AND = (
    _any_of(_WORDS[kind]) for kind in ("by", "posted", "author", "says", "on", "and")
)
_LOCAL_BY = _any_of(word for words in _WORDS["by_language"].values() for word in words)
_MARKS = " \u200e\u200f,，、|•·:：/–—-@"
_UNSPACED = "[\u0e00-\u0e7f\u3040-\u9fff]"  # Thai, Japanese and Chinese need no space after a word

_LEAD_IN = re.compile(
    rf"\W*(?:(?:{POSTED}|(?:\w+ ){{0,3}}(?:posts|articles|beiträge|artikel|alles|more|mehr))"
    rf" ?(?:{BY}|{_LOCAL_BY}|from|de)|(?:post |about the )?{_AUTHOR}(?:\(s\))?"
    rf"|(?:text|words|{BY})(?= ?[:：])|โดย)(?:\s*[:：]\s*|\s+|$|(?<={_UNSPACED}))",
    re.I,
)
_BARE_BY = re.compile(rf"\W*(?:({BY})|({_LOCAL_BY}))(?: |$)", re.I)
_VERB = rf"(?:(?:^|\s){_SAYS}(?:\(\w{{1,3}}\))?(?!\w)|(?={_UNSPACED}){_SAYS})"
_SAYS_AT_THE_END = re.compile(rf"{_VERB}\s*(?:[:：]|\.\.\.|…)$", re.I)
_SAYS_AND_MORE = re.compile(rf"{_VERB}(?:\s*[:：].*|(?<!{_UNSPACED})(?:\s.*)?)$")
_BEFORE_A_DATE = re.compile(rf"(?:\s(?:{_ON}|[|•·@–—-])|(?<!\d),)\s(?:[^\W\d]+[,.]? ){{0,2}}\d")
_DATE_OR_TIME = re.compile(r"\d:\d\d|\d[./]\d\d?[./,] ?\d\d|\b\d+ \w+ ago\b")
_FIRST_NUMBER = re.compile(r"(?<!\w)\d")
_OPEN_END = re.compile(rf"(?:^|\s){_ON}$")
_JOINT = re.compile(rf"\s*(?:[,，、/&+;]\s*(?:{_AND}\s)?|(?<!\S){_AND}(?!\S))\s*")


def without_lead_in(text: str, language: str | None, *, is_marked: bool) -> str:
    """`text` without `Posted by` and the like. `is_marked` says that markup calls it a name."""
    if found := _LEAD_IN.match(text):
        text = text[found.end() :]
    if not (found := _BARE_BY.match(text)):
        return text
    word, rest, code = found[1] or found[2], text[found.end() :], (language or "en")[:2].lower()
    if found[2] and word.lower() not in _WORDS["by_language"].get(code, ()):
        return text
    # `Von Hartley` is a name, and `von Anna Berg` a byline.
    signs_of_byline = [not is_marked, " " in rest, code != "en", word.islower()]
    is_byline = signs_of_byline.count(True) >= 2
    is_caseless = word.lower() == word.upper()
    return rest if is_byline or is_caseless or word.lower() == "by" or not rest else text


def without_trailer(text: str, language: str | None) -> str:
    """`text` without what follows the name in `Ann says:` and `Ann on May 3, 2014`."""
    text = _OPEN_END.sub("", _before_date(text, language).rstrip(" ,|•·–—-@"))
    return _SAYS_AND_MORE.sub("", _SAYS_AT_THE_END.sub("", text)).strip(_MARKS[:-1])


def has_date(text: str, language: str | None) -> bool:
    """Whether `text` holds a date or a time of day."""
    return bool(_DATE_OR_TIME.search(text) or read_date(text, language))


def _before_date(text: str, language: str | None) -> str:
    if not (number := _FIRST_NUMBER.search(text)):
        return text
    is_dated = has_date(text, language)
    if (found := _BEFORE_A_DATE.search(text)) and (is_dated or _OPEN_END.match(found[0][:3])):
        return text[: found.start()]
    if not is_dated:
        return text
    before, _, last = text[: number.start()].rstrip().rpartition(" ")
    return before if read_date(f"1 {last} 2000", language) else text[: number.start()]


def is_joint(text: str) -> bool:
    """Whether this is what stands between two names of one byline."""
    return bool(_JOINT.fullmatch(text))


def is_name_like(text: str) -> bool:
    """Whether a few words are written as names are: in capitals, but for a short particle."""
    words = text.split()
    return (
        1 < len(words) < 5
        and all(word[0].isupper() for word in (words[0], words[-1]))
        and all(word[0].isupper() or (word.isalpha() and len(word) < 4) for word in words)
    )


@lru_cache(1024)
def split_names(byline: str) -> tuple[str, ...]:
    """The people in `Ann Lee and Bo Kim`. `Salt & Pepper` and `Lee, Ann` are one each."""
    names = tuple(_JOINT.split(byline))
    return names if all(map(is_name_like, names)) or (all(names) and "、" in byline) else (byline,)
