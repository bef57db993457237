"""The built-in tokeniser: one set of rules for every language, made for the web."""

import regex

# Scripts written without spaces. With no dictionary to find their words, a character is a token.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"

_IN_WORD = rf"[{LETTER}_\u200c\u200d]"
_IN_URL = r"""[^\s<>"“”„«»()\[\]\u3000-\u303f\uff00-\uffef\p{Extended_Pictographic}]"""
_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Sra|Mme|vs|etc|cf|approx|Inc|Ltd|"
    "bzw|usw|ca|evtl|ggf|inkl|vgl|bspw|sog|Nr|Hr|Fr|Str|Mio|Mrd"
)
# Tried in order. Each lookahead is bounded, so that no text takes quadratic time.
_RULES = {
    "plain word": r"[a-zA-ZÀ-ÖØ-öø-ÿ]++(?=[\s,])",  # most tokens: a short cut, for speed alone
    "url": rf"(?:(?i:https?|ftp)://|(?i:www)\.)(?:{_IN_URL}|\({_IN_URL}*+\))+(?<![.,;:!?'’…])",
    "e-mail": rf"{LETTER}[{LETTER}_.+\-]{{0,63}}+@{LETTER}++(?:[.\-]++{LETTER}++)++",
    "gap": r"\[…\]",
    "emoticon": (
        r"(?:>?[:;=]['’]?[\-^o]?(?:\)+|\(+(?!\w)|[DPpOo]+(?!\w)|[/\\|*\]\[](?![\w/\\]))"
        r"|8-\)|</?3+(?!\d)|\^[_.\-]*\^|-[_.]+-|>[_.]<|[oO]\.[oO](?![\w.])|\\o/|¯\\_\(ツ\)_/¯)"
    ),
    "keycap": r"[0-9#*]\ufe0f?\u20e3",
    "hashtag or mention": rf"(?<!\w)[#@]{_IN_WORD}++(?:-{_IN_WORD}++)*+",
    "abbreviation": rf"(?:(?:[\p{{L}}--{UNSPACED}]\.){{2,8}}(?!{LETTER})|(?:{_ABBREVIATIONS})\.(?!\.))",
    "word or number": (
        rf"{LETTER}{_IN_WORD}*+"
        rf"(?:(?:['’\-‐‑·]|(?<=\d)[.,:/](?=\d)|[*:](?=innen\b|in\b)"
        rf"|\.(?=(?:com|org|net|info|blog|edu|gov|co|uk|de|at|ch|fr|nl|eu|io|ru)\b))"
        rf"{LETTER}{_IN_WORD}*+)*+"
    ),
    "run of stops": r"\.{2,}|[!?]{2,}|-{2,}",
    "emoji or other character": r"(?=\S)\X(?<!\s)|\S",
}
_TOKEN = regex.compile("|".join(_RULES.values()), regex.V1)
_STOP = regex.compile(r"[\p{Sentence_Terminal}…]+")
_TRAILER = regex.compile(
    rf"{_RULES['emoticon']}|[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}].*"
)
_CLOSERS = frozenset("\"'“”‘’«»‹›)]」』）")


def tokenise(text: str) -> list[str]:
    """The tokens of `text`. Together they hold all of its characters except white space."""
    return _TOKEN.findall(text)


def count_tokens(text: str) -> int:
    """How many tokens an export makes of `text`, punctuation included."""
    return len(tokenise(text))


def sentences(paragraph: str) -> list[list[str]]:
    """The tokens of each sentence. Closing quotes and emoji stay with the sentence before them."""
    found: list[list[str]] = []
    current: list[str] = []
    stopped = False
    end = 0
    for token in tokenise(paragraph):
        if stopped:
            glued = paragraph.startswith(token, end)
            if not ((glued and token in _CLOSERS) or _TRAILER.fullmatch(token) or _is_stop(token)):
                stopped = False
                if _begins_sentence(token, current):
                    found.append(current)
                    current = []
        current.append(token)
        end = paragraph.index(token, end) + len(token)
        stopped = stopped or _is_stop(token)
    return [*found, current] if current else found


def _is_stop(token: str) -> bool:
    return not token.isalnum() and _STOP.fullmatch(token) is not None


def _begins_sentence(token: str, before: list[str]) -> bool:
    if token in (",", ";", ":"):
        return False
    if before[-1] == "." and len(before) > 1:
        word = before[-2]
        initial = len(word) == 1 and word.isalpha() and word.isascii() and word != "I"
        ordinal = len(word) <= 2 and word.isdigit()
        return not (initial or ordinal)
    # Bloggers often start sentences in lower case, but not after a quotation or an ellipsis.
    return not token[0].islower() or before[-1][-1] in "!?"
