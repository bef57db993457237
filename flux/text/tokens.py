"""The built-in tokeniser: rules made for the web, and ICU's dictionaries for unspaced scripts."""

from collections.abc import Callable

import regex

from flux.text.search_terms import INVISIBLE, LETTER, UNSPACED
from flux.text.sentence_ends import begins_sentence, closes, is_stop
from flux.text.words import UNSPACED_RUN, split_run

Sentence = list[tuple[str, bool]]  # each token, and whether white space follows it
Tokeniser = Callable[[str, str | None], list[Sentence]]  # of a paragraph, given its language

_IN_WORD = rf"[{LETTER}_\u200c\u200d׳]"
_URL_SIGN = r"""[^\s<>"“”„«»()\[\]\u3000-\u303f\uff00-\uffef\p{Extended_Pictographic}]"""
# Text in these scripts follows a URL without a space. It belongs to it only as a part of its path.
_GLUED = rf"[{UNSPACED}\p{{Hangul}}]"
_IN_URL = rf"(?:[{_URL_SIGN}--{_GLUED}]|(?<=[/=#_:+\-]){_GLUED}++)"
_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Sra|Mme|vs|etc|cf|approx|Inc|Ltd|"
    "bzw|usw|ca|evtl|ggf|inkl|vgl|bspw|sog|Nr|Hr|Fr|Str|Mio|Mrd"
)
_ABBREVIATED = frozenset(_ABBREVIATIONS.split("|"))
# Tried in order. Each lookahead is bounded, so that no text takes quadratic time.
_RULES = {
    "url": rf"(?:(?i:https?|ftp)://|(?i:www)\.)(?:{_IN_URL}|\({_IN_URL}*+\))+(?<![.,;:!?'’…])",
    "e-mail": rf"{LETTER}[{LETTER}_.+\-]{{0,63}}+@{LETTER}++(?:[.\-]++{LETTER}++)++",
    "gap or mask": r"\[(?:…|email|phone)\]",
    "emoticon": (
        r"(?:>?[:;=]['’]?[\-^o]?(?:\)+|\(+(?!\w)|[DPpOo]+(?!\w)|[/\\|*\]\[](?![\w/\\]))"
        r"|8-\)|</?3+(?!\d)|\^[_.\-]*\^|-[_.]+-|>[_.]<|[oO]\.[oO](?![\w.])|\\o/|¯\\_\(ツ\)_/¯)"
    ),
    "keycap": r"[0-9#*]\ufe0f?\u20e3",
    "flag": r"\p{Regional_Indicator}{2}",  # \X takes quadratic time over a row of them
    "hashtag or mention": rf"(?<!\w)[#@]{_IN_WORD}++(?:-{_IN_WORD}++)*+",
    "initials": rf"(?:[\p{{L}}--{UNSPACED}]\.){{2,8}}(?!{LETTER})",
    "abbreviation": rf"(?:{_ABBREVIATIONS})\.(?!\.)",
    "word or number": (
        rf"{LETTER}{_IN_WORD}*+"
        rf"(?:(?:['’\-‐‑·״՚-՜՞]|(?<=\d)[.,:/٫٬](?=\d)|[*:](?=innen\b|in\b)"
        r'|(?<=\p{Hebrew})"(?=\p{Hebrew}\b)'
        rf"|\.(?=(?:com|org|net|info|blog|edu|gov|co|uk|de|at|ch|fr|nl|eu|io|ru)\b))"
        rf"{LETTER}{_IN_WORD}*+)*+"
    ),
    "words without spaces": UNSPACED_RUN.pattern,
    "number in their digits": r"\d++(?:[.,:/]\d++)*+",
    "run of stops": r"\.{2,}|[!?]{2,}|-{2,}",
    "emoji or other character": r"(?![\s\p{GCB=Prepend}])\X|\S",
}
_TOKEN = regex.compile("|".join(_RULES.values()), regex.V1)
_INVISIBLE = regex.compile(INVISIBLE, regex.V1)
_BEFORE_SPACE = regex.compile(rf"{INVISIBLE}{{1,9}}+(?!\S)", regex.V1)
_TRAILER = regex.compile(
    rf"{_RULES['emoticon']}|[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}].*"
)


def tokenise(text: str, language: str | None = None) -> list[str]:
    """The tokens of `text`. Together they hold all of its visible characters."""
    tokens = []
    for chunk in text.split():
        if _is_word(chunk):
            tokens.append(chunk)
        else:
            tokens += _split(chunk)
    return tokens


def count_tokens(text: str, language: str | None = None) -> int:
    """How many tokens an export makes of `text`, punctuation included."""
    # Counting is most of a report's time. No token spans a space, and a plain word is one.
    words = text.split()
    others = [word for word in words if not (word.isalpha() and word.isascii())]
    return len(words) - len(others) + len(tokenise(" ".join(others), language))


def sentences(paragraph: str, language: str | None = None) -> list[Sentence]:
    """The built-in `Tokeniser`. Closing quotes and emoji stay with the sentence before them."""
    found: list[Sentence] = []
    current: Sentence = []
    stopped = False
    if not paragraph.isascii():  # so that a space is seen behind an invisible character
        paragraph = _BEFORE_SPACE.sub("", paragraph)
    for chunk in paragraph.split():
        if (is_word := _is_word(chunk)) and not stopped:
            current.append((chunk, True))
            continue
        end = 0
        for token in [chunk] if is_word else _split(chunk):
            end = chunk.index(token, end) + len(token)
            following = chunk[end : end + 1] or " "
            if stopped and (
                is_word or not (closes(token, current[-1][1], following) or _trails(token))
            ):
                stopped = False
                if begins_sentence(token, [word for word, _ in current[-3:]], language):
                    found.append(current)
                    current = []
            if not (stopped or token.isalnum()):
                stopped = is_stop(token, current[-1][0] if current else "", language)
            current.append((token, following == " "))
    return [*found, current] if current else found


def _is_word(chunk: str) -> bool:
    """Most of what stands between spaces is one word in a spaced script, and needs no rules."""
    return chunk.isalpha() and (chunk.isascii() or max(chunk) < "\u0d00")


def _split(chunk: str) -> list[str]:
    if chunk[-1] in ",.!?:;)" and _is_word(word := chunk[:-1]) and word not in _ABBREVIATED:
        return [word, chunk[-1]]  # which is most of the rest
    if chunk.isascii():
        return _TOKEN.findall(chunk)
    return [
        word
        for token in _TOKEN.findall(_INVISIBLE.sub(" ", chunk))
        for word in (split_run(token) if UNSPACED_RUN.match(token) else [token])
    ]


def _trails(token: str) -> bool:
    return not token.isalnum() and (is_stop(token) or _TRAILER.fullmatch(token) is not None)
