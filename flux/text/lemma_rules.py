"""Rules that mend whole classes of simplemma's lemmas. Each checks its guess in the dictionary.

The dictionaries give some participles their verb, and list others as words of their own. So a
query for a verb would miss an arbitrary share of its forms.
"""

import re
from collections.abc import Callable, Mapping

Dictionary = Mapping[str, str]  # the lemma of each form

_COMPOUNDING = frozenset({"da", "de", "et", "fi", "is", "nb", "nl", "nn", "sv"})
_SHORTEST_PART = 4  # letters; shorter ones are found by chance
_FRENCH_NOUNS = frozenset(
    """
    salarié réfugié allié employé nécessité privé désolé côté marché député traité comté curé
    carré résumé procédé communiqué défilé cliché fossé péché congé pavé gré thé pré dé blé cité
    vérité facilité difficulté publicité volonté parti pari mari défi souci ami cri tri oubli
    abri ennui appui uni contenu revenu menu tissu vertu capitale finale cathédrale centrale
    morale spirale pédale capital initiative perspective tentative alternative archive
    locomotive directive offensive coopérative rive
    """.split()  # noqa: SIM905
)
_GERMAN_PARTICIPLE = re.compile(r"(\w*?)ge(\w{3,}?e?)t|(\w+ier)t")
_GERMAN_ADJECTIVES = frozenset(
    {"gerecht", "gesamt", "insgesamt", "gewandt", "geschickt", "geeignet"}
)
# The ending of each participle, and that of another form of its verb on the same stem.
_FINNISH_PARTICIPLES = (
    ("tava", "tiin"), ("tävä", "tiin"), ("va", "maan"), ("vä", "mään"), ("tu", "tiin"),
    ("ty", "tiin"), ("nut", "nee"), ("nyt", "nee"),
)  # fmt: skip
_FINNISH_VERB = re.compile(r".*(?:[aeiouyäö]|[dlnrt])[aä]")
_FINNISH_NOMINALS = frozenset({"tehtävä", "seuraava", "tuttava", "vakava", "mahtava", "loistava"})
_SILENT_E = re.compile(r"\w+(?:[aeo][wy]|x|nk|rk|lk|ck|ss|sh|elop|ork|eed|ook|ain|ear|air)e")


def mended(word: str, lemma: str, language: str, dictionary: Dictionary) -> str:
    """A better lemma for `word` than the dictionary's `lemma`, or that."""
    rule = _RULES.get(language)
    return (rule and rule(word, lemma, dictionary)) or lemma


def of_compound(word: str, language: str, dictionary: Dictionary) -> str | None:
    """A compound that the dictionary lacks is inflected like its last part."""
    if language not in _COMPOUNDING:
        return None
    is_german_noun = language == "de" and word[0].isupper()
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART):
        first, last = word[:cut], word[cut:]
        lemma = dictionary.get(last.capitalize() if is_german_noun else last)
        if lemma and (first in dictionary or first.removesuffix("s") in dictionary):
            return first + lemma.lower()
    return None


def _first_listed(dictionary: Dictionary, *lemmas: str) -> str | None:
    return next((lemma for lemma in lemmas if dictionary.get(lemma) == lemma), None)


def _english(word: str, lemma: str, dictionary: Dictionary) -> str | None:
    """Old spellings: `playing` is listed under `playe`."""
    stem = lemma[:-1]
    if _SILENT_E.fullmatch(lemma) and word in (f"{stem}ing", f"{stem}ed", f"{stem}es"):
        return _first_listed(dictionary, stem)
    return None


def _french(word: str, lemma: str, dictionary: Dictionary) -> str | None:
    """Participles, and the feminine forms of adjectives."""
    if lemma in _FRENCH_NOUNS or len(lemma) < 4:
        return None
    if lemma.endswith("é"):
        return _first_listed(dictionary, f"{lemma[:-1]}er")
    if lemma.endswith("i") and lemma[-2] not in "aou":
        return _first_listed(dictionary, f"{lemma}r")
    if lemma.endswith("u"):
        verbs = (f"{lemma[:-1]}ir", f"{lemma[:-1]}re")
        return _first_listed(dictionary, *verbs) if lemma[-2] in "dnr" else None
    for feminine, masculine in (("ielle", "iel"), ("uelle", "uel"), ("ale", "al"), ("ive", "if")):
        if lemma.endswith(feminine) and len(lemma) > 6:
            return _first_listed(dictionary, lemma.removesuffix(feminine) + masculine)
    return None


def _german(word: str, lemma: str, dictionary: Dictionary) -> str | None:
    """The participles of weak verbs: `gefreut`, `angefragt`, `massiert`."""
    found = _GERMAN_PARTICIPLE.fullmatch(word) if word == lemma and word.islower() else None
    if not found or word in _GERMAN_ADJECTIVES:
        return None
    verb = dictionary.get(f"{''.join(filter(None, found.groups()))}te")  # by its past tense
    return verb if verb and verb.endswith("n") else None


def _italian(word: str, lemma: str, dictionary: Dictionary) -> str | None:
    """A noun like `ritorno` is commoner than the verb's first person, if it has a plural."""
    stem = word.removesuffix("o")
    return word if lemma == f"{stem}are" and dictionary.get(f"{stem}i") == word else None


def _dutch(word: str, lemma: str, dictionary: Dictionary) -> str | None:
    """The dictionary marks the joints of some words: `op_nemen`."""
    return lemma.replace("_", "") if "_" not in word else None


def _finnish(word: str, lemma: str, dictionary: Dictionary) -> str | None:
    """Participles: `myöntävä`, `jaettu`, `lyönyt`."""
    if len(lemma) < 6 or lemma in _FINNISH_NOMINALS:
        return None
    for ending, other in _FINNISH_PARTICIPLES:
        if lemma.endswith(ending):
            verb = dictionary.get(lemma.removesuffix(ending) + other, "")
            if _FINNISH_VERB.fullmatch(verb) and verb != lemma:
                return verb
    return None


_RULES: dict[str, Callable[[str, str, Dictionary], str | None]] = {
    "de": _german,
    "en": _english,
    "fi": _finnish,
    "fr": _french,
    "it": _italian,
    "nl": _dutch,
}
