"""The places in a text where a person is addressed, or signs."""

from collections.abc import Iterator

import regex

from flux.text.names import TITLES

_GREETINGS = (
    "hi|hey|hello|dear|thanks|thank you|thx|"
    "hallo|hallöchen|huhu|moin|servus|liebe[rs]?|danke|dank|salut|"
    "bonjour|bonsoir|coucou|merci|chère|cher|hola|gracias|querid[oa]|ciao|grazie|olá|oi|"
    "obrigad[oa]|hoi|beste|bedankt|hej|hei|tack|kiitos|cześć|witaj|dzięki|ahoj|díky|merhaba|"
    "teşekkürler|sevgili|привет|спасибо|здравствуйте|дорог(?:ой|ая)|дякую|γεια|ευχαριστώ"
)
_FAREWELLS = (
    r"cheers|greets|regards|best|wishes|love|hugs|yours|sincerely|x[ox]*|[gv]?lg|vg|mfg|\w*gr(?:uß|uss|"
    r"üße|üsse)(?: von)?|bises|bisous|cordialement|saludos|besos|abra[çz]os|saluti|"
    "groet(?:en|jes)|amicalement|atte|atentamente|pozdrawiam|sevgiler|уважением"
)
_DETERMINERS = (
    "the|an?|my|our|your|their|its|every|les?|une?|el|los|las|una|"
    "d(?:e[mnrs]|ie|as)|(?:[dkms]?ein|unser|dies|jed)(?:e[mnrs]?)?|[aiv]o?m|zu[mr]|beim"
)
_EVERYBODY = "all|guys|folks|there|friends?|readers?|ladies|team|leute|alle|zusammen|lieben?|leser"
_NAME = r"\p{Lu}[\p{Ll}\p{M}]++(?:-\p{Lu}\p{Ll}++)?(?![\w'’\-])"
_NAMES = rf"(?P<name>{_NAME})(?: (?P<name>{_NAME}))?"
_REACH = 30  # characters around a name that are looked at

FORMULA = regex.compile(f"{_GREETINGS}|{_FAREWELLS}|{TITLES}|{_EVERYBODY}", regex.I)
DETERMINER = regex.compile(_DETERMINERS, regex.I)

_CLAUSE = r"(?:^|[^\w\s'’\"“„«]|\n) *"  # but no quotation
_GREETED = regex.compile(
    rf"{_CLAUSE}(?i:(?:(?:and|und|vielen|lieben|many|{_GREETINGS}),? )?(?:{_GREETINGS})"
    rf"(?: (?:so much|very much|a lot|again|dir))?(?:,? (?:{TITLES})\.?)?),? {_NAMES}"
)
_CALLED = regex.compile(
    rf"\b\p{{Ll}}++, (?P<name>{_NAME})(?= ?(?:[.!?]|$))|^(?P<name>{_NAME}) ?[,:]"
)
_NICKNAME = r"(?P<name>(?=\S*\p{L})(?=\S+[\d_\p{Lu}])\w[\w\-]++)"  # unlike any word
_SIGNED = regex.compile(
    rf"(?:\b(?i:{_FAREWELLS})[,!.:]?\s+(?i:deine? |eure? )?(?:{_NAMES}|(?!\p{{Lu}}+\b){_NICKNAME})"
    rf"|\b(?i:{_FAREWELLS}),\n+(?P<name>\w{{3,}})\.?"
    rf"|(?:\n[\-–—~ ]*|[.!?] [\-–—~] ?|\b(?i:thanks|danke)[.!] ){_NAMES})"
    r"(?: \p{Lu}\.?| x+)?[^\w?!.]*(?:\n(?:http|www)\S+)?$"
)

_TAGGED = regex.compile(r"(?:@ ?|[/~=])$")  # a handle, or a part of a URL
_AFTER_FORMULA = regex.compile(rf"\b(?:{_GREETINGS}|{_FAREWELLS})[,!]?\s+$", regex.I)
_AFTER_TITLE = regex.compile(rf"\b(?:{TITLES})\.? $", regex.I)
_AFTER_DETERMINER = regex.compile(rf"\b(?:{_DETERMINERS}) $", regex.I)
_CLAUSE_START = regex.compile(r"(?:^|[\n,.!?:)\-–—،，。！])\s*$")
_CLAUSE_END = regex.compile(r"\s*(?:$|[\n,!?:;،，。！]|\.(?!\p{Ll}))")
_SENTENCE_START = regex.compile(r"(?:^|[\n.!?:…\"“„«»(\-–—])\s*$")
_IN_A_TITLE = regex.compile(r" ?\p{Lu}(?! )|-\w")
_LINK = r"(?:\p{Lu}\. |(?:d[aeiu]|del|van|von) )?"  # an initial or a particle, between two names
_NAME_BEFORE = regex.compile(rf"\b({_NAME}) {_LINK}$")
_NAME_AFTER = regex.compile(rf" {_LINK}({_NAME}|\p{{Lu}}\p{{Ll}}+(?=['’]s))")


def greeted(comment: str) -> Iterator[list[str]]:
    """The one or two words with capitals after each greeting."""
    return (match.captures("name") for match in _GREETED.finditer(comment))


def called(comment: str) -> Iterator[str]:
    """The words with capitals that commas set off as they would a name: `Well said, Jo!`"""
    return (match["name"] for match in _CALLED.finditer(comment))


def signature(comment: str) -> list[str]:
    match = _SIGNED.search(comment[-5 * _REACH :])
    return match.captures("name") if match else []


class Surroundings:
    """What the surroundings of a word tell."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._before, self._after = text[max(0, start - _REACH) : start], text[end : end + _REACH]

    def is_tagged(self) -> bool:
        return _TAGGED.search(self._before) is not None

    def follows_formula(self) -> bool:
        return bool(_AFTER_FORMULA.search(self._before) or _AFTER_TITLE.search(self._before))

    def follows_determiner(self) -> bool:
        return _AFTER_DETERMINER.search(self._before) is not None

    def ends_clause(self) -> bool:
        return _CLAUSE_END.match(self._after) is not None

    def is_set_off(self) -> bool:
        return self.ends_clause() and _CLAUSE_START.search(self._before) is not None

    def is_addressed(self) -> bool:
        return self.follows_formula() or self.is_set_off()

    def begins_line(self) -> bool:
        return self._before[-1:] in ("", "\n")

    def begins_sentence(self) -> bool:
        return _SENTENCE_START.search(self._before) is not None

    def name_before(self) -> str | None:
        match = _NAME_BEFORE.search(self._before)
        return match[1] if match and not FORMULA.fullmatch(match[1]) else None

    def name_before_begins_sentence(self) -> bool:
        return _SENTENCE_START.search(_NAME_BEFORE.sub("", self._before)) is not None

    def name_after(self) -> str | None:
        match = _NAME_AFTER.match(self._after)
        return match[1] if match else None

    def begins_title(self) -> bool:
        """As `The` does in `The Times`."""
        return _IN_A_TITLE.match(self._after) is not None
