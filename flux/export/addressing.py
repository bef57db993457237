"""The places in a text where a person is addressed, or signs."""

from collections.abc import Iterator

import regex

from flux.text.names import TITLES

_HELLOS = "hi|hey|hello|dear|hallo|huhu|moin|salut|bonjour|bonsoir|coucou|hola|olá|hej|hei|привет"
_THANKS = "thanks|thank you|thx|danke?|merci|gracias|grazie|obrigad[oa]|bedankt|tack|спасибо"
_GREETINGS = (
    f"{_HELLOS}|{_THANKS}|hallöchen|servus|liebe[rs]?|chère|cher|querid[oa]|estimad[oa]|ciao|oi|"
    "hoi|beste|kiitos|cześć|witaj|dzięki|ahoj|díky|merhaba|teşekkürler|sevgili|здравствуйте|"
    "дорог(?:ой|ая)|дякую|γεια|ευχαριστώ|bravo|congrat(?:ulation)?s"
)
_PRAISE = (
    "well (?:said|done)|(?:nice|good|great|awesome|excellent) (?:one|job|work|post|article|point)"
)
_FAREWELLS = (
    r"cheers|greets|regards|best|wishes|love|hugs|yours|sincerely|x[ox]*|[gv]?lg|vg|mfg|\w*gr(?:uß|uss|"
    r"üße|üsse)(?: von)?|bises|bisous|cordialement|saludos?|besos|abra[çz]os?|saluti|amitiés|"
    "groet(?:en|jes)|amicalement|atte|atentamente|pozdrawiam|sevgiler|уважением|mvh|hälsningar"
)
_NAMINGS = (
    "my name is|my name['’]s|mein name ist|ich hei(?:ß|ss)e|je m['’ ]appelle|mon nom est|me llamo|"
    "mi nombre es|mi chiamo|meu nome é|mijn naam is|jag heter|nazywam się|меня зовут"
)
_BEINGS = "i am|i['’]m|this is|ich bin|hier ist|je suis|soy|sono"  # of which anything may follow
_DETERMINERS = (
    "the|an?|my|our|your|their|its|every|les?|une?|el|los|las|una|"
    "d(?:e[mnrs]|ie|as)|(?:[dkms]?ein|unser|dies|jed)(?:e[mnrs]?)?|[aiv]o?m|zu[mr]|beim"
)
_EVERYBODY = (
    "all|guys|buddy|dude|mate|folks|people|every(?:one|body)|there|friends?|readers?|ladies|team|world|"
    "leute|alle|zusammen|lieben?|leser|welt|amig[oa]s?|todos|mundo|tous|madame|monsieur"
)
_NAME = r"\p{Lu}[\p{Ll}\p{M}]++(?:-\p{Lu}\p{Ll}++)?(?![\w'’\-])"
_NAMES = rf"(?P<name>{_NAME})(?: (?P<name>{_NAME}))?"
_REACH = 30  # characters around a name that are looked at

FORMULA = regex.compile(f"{_GREETINGS}|{_FAREWELLS}|{TITLES}|{_EVERYBODY}", regex.I)
DETERMINER = regex.compile(_DETERMINERS, regex.I)

_CLAUSE = r"(?:^|[^\w\s'’\"“„«]|\n) *"  # but no quotation
_GREETED = regex.compile(
    rf"{_CLAUSE}(?i:(?:(?:and|und|vielen|lieben|many|{_GREETINGS}),? )?(?:{_GREETINGS})"
    rf"(?: (?:so much|very much|a lot|again|dir))?(?:,? (?:{TITLES})\.?)?),? {_NAMES}"
    rf"(?! (?i:people|team|guys))|(?m:^)@ ?{_NAMES} ?[,:>]"
    rf"|{_CLAUSE}(?i:{_PRAISE})(?: {_NAMES}|, {_NAMES}(?! ?\w))"
)
_HAILED = regex.compile(rf"(?i:{_HELLOS}) (?P<name>{_NAME})(?:[,.!:\n]|$)")
_THANKED = regex.compile(
    rf"\b(?i:{_THANKS})(?: \w++){{0,2}}? (?:f[oöü]r|pour|por|per|pel[oa]|voor|des|за)"
    rf"(?: [\p{{L}}'’]++){{0,6}}? "
    rf"(?P<before>\p{{L}}++) (?P<name>{_NAME}) ?(?:[.!]|$)"
)
_INTRODUCED = regex.compile(
    rf"\b(?:(?P<sure>(?i:{_NAMINGS}))(?: (?P<name>\p{{L}}{{3,}}+)){{1,4}}"
    rf"|(?i:{_BEINGS})(?: (?P<name>{_NAME})){{2,4}})"
)
_FULL_NAME = rf"(?P<name>{_NAME})(?: (?P<name>{_NAME})){{1,3}}"
_NAME_LINE = regex.compile(rf"(?:^|[.!] ){_FULL_NAME}[^\w\n]*$|(?<=\n){_FULL_NAME} ?[(,]", regex.M)
_CALLED = regex.compile(
    rf"\b\p{{Ll}}++, (?P<name>{_NAME})(?= ?(?:[.!?]|$))|^(?P<name>{_NAME}) ?[,:]"
)
_NICKNAME = r"(?P<name>(?=\S*\p{L})(?=\S+[\d_\p{Lu}])\w[\w\-]++)"  # unlike any word
_SIGNED = regex.compile(
    rf"(?:\b(?i:{_FAREWELLS})[,!.:]?\s+(?i:deine? |eure? )?"
    rf"(?:{_FULL_NAME}|{_NAMES}|(?!\p{{Lu}}+\b){_NICKNAME})"
    rf"|\b(?i:{_FAREWELLS}),\n+(?P<name>\w{{3,}})\.?"
    rf"|(?:\n[\-–—~ ]*|[.!?] [\-–—~] ?|\b(?i:thanks|danke)[.!] )(?:{_FULL_NAME}|{_NAMES}))"
    r"(?: \p{Lu}\.?| x+| \([^()\n]+\))?[^\w?!.]*(?:\n(?:http|www)\S+)?$"
)

_TAGGED = regex.compile(r"(?:@ ?|[/~=])$")  # a handle, or a part of a URL
_AFTER_FORMULA = regex.compile(rf"\b(?:{_GREETINGS}|{_PRAISE}|{_FAREWELLS})[,!]?\s+$", regex.I)
_AFTER_INTRODUCTION = regex.compile(rf"\b(?:{_NAMINGS}|{_BEINGS}) $", regex.I)
_AFTER_LOWER_CASE = regex.compile(r"\b\p{Ll}+ $")
_AFTER_TITLE = regex.compile(rf"\b(?:{TITLES})\.? $", regex.I)
_AFTER_DETERMINER = regex.compile(rf"\b(?:{_DETERMINERS}) $", regex.I)
_CLAUSE_START = regex.compile(r"(?:^|[\n,.!?:)\-–—،，。！])\s*$")
_CLAUSE_END = regex.compile(r"\s*(?:$|[\n,!?:;…،，。！]|\.(?!\p{Ll}))")
_SENTENCE_START = regex.compile(r"(?:^|[\n.!?¿¡:…\"“„«»(\-–—])\s*$")
_IN_A_TITLE = regex.compile(r" ?\p{Lu}(?! )|-\w")
_LINK = r"(?:\p{Lu}\. |(?:d[aeiu]|del|van|von) )?"  # an initial or a particle, between two names
_NAME_BEFORE = regex.compile(rf"\b({_NAME}) {_LINK}$")
_NAMES_AFTER = regex.compile(rf"(?: ({_NAME})){{2,3}}")
_NAME_AFTER = regex.compile(rf" {_LINK}({_NAME}|\p{{Lu}}\p{{Ll}}+(?=['’]s))")


def greeted(comment: str) -> Iterator[list[str]]:
    """The one or two words with capitals after each greeting."""
    return (match.captures("name") for match in _GREETED.finditer(comment))


def called(comment: str) -> Iterator[str]:
    """The words with capitals that commas set off as they would a name: `Well said, Jo!`"""
    return (match["name"] for match in _CALLED.finditer(comment))


def hailed(comment: str) -> str | None:
    """The one word after the hello that a comment begins with: a name, whatever else it is."""
    match = _HAILED.match(comment)
    return match["name"] if match else None


def thanked(comment: str) -> Iterator[tuple[str, str]]:
    """The last two words of thanks that may end in a name: `Thanks for the hint Jo!`"""
    return ((match["before"], match["name"]) for match in _THANKED.finditer(comment))


def introduced(comment: str) -> Iterator[tuple[list[str], bool]]:
    """The words after `my name is` or `I am`, and whether they surely begin with a name."""
    return ((each.captures("name"), bool(each["sure"])) for each in _INTRODUCED.finditer(comment))


def name_lines(comment: str) -> Iterator[list[str]]:
    """The lines and sentences that are a few words with capitals, as a full name is."""
    return (match.captures("name") for match in _NAME_LINE.finditer(comment))


def signature(comment: str) -> list[str]:
    match = _SIGNED.search(comment[-5 * _REACH :])
    return match.captures("name") if match else []


class Surroundings:
    """What the surroundings of a word tell."""

    def __init__(self, text: str, start: int, end: int, *, has_capital_nouns: bool = False) -> None:
        self.has_capital_nouns = has_capital_nouns
        self._before, self._after = text[max(0, start - _REACH) : start], text[end : end + _REACH]

    def is_tagged(self) -> bool:
        return _TAGGED.search(self._before) is not None

    def follows_formula(self) -> bool:
        return bool(_AFTER_FORMULA.search(self._before) or _AFTER_TITLE.search(self._before))

    def follows_introduction(self) -> bool:
        return _AFTER_INTRODUCTION.search(self._before) is not None

    def is_talked_about(self) -> bool:
        """Whether the word stands within a sentence, and nobody signs or is greeted there."""
        is_within = _AFTER_LOWER_CASE.search(self._before) is not None
        return is_within and not (self.follows_formula() or self.follows_introduction())

    def is_home_folder(self) -> bool:
        return self._before.endswith(("/home/", "/Users/", "\\Users\\"))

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

    def names_after(self) -> list[str]:
        """Two or three words with capitals, or none."""
        match = _NAMES_AFTER.match(self._after)
        return match.captures(1) if match else []

    def begins_title(self) -> bool:
        """As `The` does in `The Times`."""
        return _IN_A_TITLE.match(self._after) is not None
