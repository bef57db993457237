"""How one run of non-spaces is cut into tokens, without regard to the runs around it."""

import re
from functools import cache

import regex

from flux.text.abbreviations import is_abbreviation
from flux.text.clitics import clitic_signs, part_clitics
from flux.text.search_terms import INVISIBLE, LETTER, UNSPACED
from flux.text.words import UNSPACED_RUN, split_run

_IN_WORD = rf"[{LETTER}_\u00ad\u200c\u200d׳]"
_URL_SIGN = r"""[^\s<>"“”„«»()\[\]\u3000-\u303f\uff00-\uffef\p{Extended_Pictographic}]"""
# Text in these scripts follows a URL without a space. It belongs to it only as a part of its path.
_GLUED = rf"[{UNSPACED}\p{{Hangul}}]"
_IN_URL = rf"(?:[{_URL_SIGN}--{_GLUED}]|(?<=[/=#_:+\-]){_GLUED}++)"
_HOST_WITH_PATH = r"(?:[A-Za-z0-9\-]{2,63}+\.|[tjg]\.){1,5}[a-z]{2,12}+(?=/)"
_FILE_NAME = rf"(?:\.?+[[\w\-]--{_GLUED}]++)++"

# A stop between letters is mostly a forgotten space. It is inside a name before these endings:
# those of hosts and files, and any two letters but the little words that often begin a sentence.
_NAME_ENDING = (
    "com|org|net|info|blog|edu|gov|biz|app|dev|xyz|cat|"
    "html?|php|aspx?|xml|css|json|txt|pdf|docx?|xlsx?|pptx?|csv|jpe?g|png|gif|svg|mp[34]|zip|exe|"
    "conf|config|cfg|ini|ya?ml|sql|jar|dll|tar|tgz|rar|tex|cpp"
)
_LITTLE_WORD = "an|as|ce|da|el|en|er|et|he|if|ik|il|in|is|ja|je|la|le|lo|mi|my|ne|on|so|to|un|we|yo"
# What joins letters or digits into one token.
_JOINTS = {
    "apostrophe or hyphen": r"['’´`‘\-‐‑·״՚-՜՞]",
    "in a number": r"(?<=\d)[.,:/–٫٬](?=\d)",
    "in a file number, 89/662/EEC": r"(?<=\d/\d{1,4})/(?=\p{Lu}{2,4}\b)",
    "in a name, AT&T": r"(?<=\p{Lu})&(?=\p{Lu})",
    "in a host or file": rf"\.(?=(?:{_NAME_ENDING}|(?!{_LITTLE_WORD})[a-z]{{2}})\b(?!['’]))",
    "in a host or file, in capitals": rf"\.(?=(?:{_NAME_ENDING.upper()})\b)",
    "in a longer host": r"(?<=[a-z\d]{2})\.(?=[a-z\d\-]{2,63}+\.[a-z]{2})",
    "German gender mark": r"(?<=\p{Ll}{2})(?:[*:]|/-?)(?=(?:[iI]n|[iI]nnen\p{L}*|e|n|r|m)\b)",
    "German pair, der*die": r"(?<=\b(?i:d?er|[ds]ie|de[mn]))[*:](?=(?:d?er|[ds]ie)\b)",
    "in an Iberian ordinal, 1.º": r"(?<=\d)\.(?=[ºª])",
    "French gender mark": r"(?<=\p{Ll}{2}|\.e)[.•](?=(?:e|es|s|rices?|euses?|[nl]es?\.s)\b)",
    "Spanish gender mark": r"(?<=\p{L})@(?=s\b)",
    "before a Finnish ending, EU:n": r"(?<=[\p{Lu}\d]):(?=(?![pod]\b)[a-zäö]{1,4}\b)",
    "in a Hebrew acronym": r'(?<=\p{Hebrew})"(?=\p{Hebrew}\b)',
    "for letters left out, f**k": r"(?<=\p{L})\*{2,5}(?=\p{Ll})",
}
_UNIT = "[kcm]m|[km]g|[mcd]l|min|hrs|lbs?|oz|mph|[ap]m|[KMGT][Bb]|[кмс]м|[км]г|мл|руб|гр?"
_BRACKETED_ENDING = r"(?<=\p{L}{2})\((?:e|s|es|n|r|ne|le|in|innen)\)(?:s\b)?"  # ami(e)s

EMOTICON = (
    r"(?:>?[:;=]['’]?[\-^o]?(?:\)+|\(+(?!\w)|[DPpOo]+(?!\w)|[/\\|*\]\[](?![\w/\\*]))"
    r"|(?<!\w)[:;]-?[Ss3xX$@](?![\w/])|^[xX](?:\)+|D+\b)|[8B]-\)|;[_\-];|</?3+(?!\d)"
    r"|\^[_.\-]*\^|-[_.]+-|>[_.]<|[oO]\.[oO](?![\w.])|\\o/|¯\\_\(ツ\)_/¯"
    r"|(?:^|(?<=\p{Cyrillic}))(?:\){2,}|\({2,})|\){3,})"  # as Russian writes them, without eyes
)
# Tried in order. Each lookahead is bounded, so that no text takes quadratic time.
_RULES = {
    "plain word, for speed": r"""[A-Za-z]{2,}+(?=[,;)=\]"”!?]|$)""",
    "plain sign, for speed": r"""[{}"“”«»|%]|,(?!,)""",
    "url": (
        rf"(?:(?i:https?|ftp)://|(?i:www)\.|{_HOST_WITH_PATH})"
        rf"(?:{_IN_URL}|\({_IN_URL}*+\))+(?<![.,;:!?'’…])"
    ),
    "e-mail": rf"{LETTER}[{LETTER}_.+\-]{{0,63}}+@(?!s\b){LETTER}++(?:[.\-]++{LETTER}++)++",
    "path of a file": (
        rf"(?<![\w/.<*])(?:~?(?:/{_FILE_NAME}){{2,}}+/?|[A-Z]:(?:\\{_FILE_NAME})++\\?)"
    ),
    "gap or mask": r"\[(?:…|\.{3}|email|phone)\]",
    "emoticon": EMOTICON,
    "keycap": r"[0-9#*]\ufe0f?\u20e3",
    "flag": r"\p{Regional_Indicator}{2}",  # \X takes quadratic time over a row of them
    "hashtag or mention": (
        r"(?:(?<!\w)[#@]|#(?<=#\w{1,60}#))"  # hashtags also come in chains without spaces
        rf"{_IN_WORD}++(?:(?:-|\.(?=(?:{_NAME_ENDING})\b)){_IN_WORD}++)*+"
    ),
    "initials": (
        rf"(?:(?:Ph|[\p{{L}}--{UNSPACED}])\.-?){{1,7}}[\p{{L}}--{UNSPACED}](?:\.(?!\.)|\b)"
        rf"(?!{LETTER}|['’])"
    ),
    "abbreviation in two parts": r"(?i:f\.eks|bl\.a|t\.ex|m\.in|p\.ex|p\.ej)\.|[nN]°",
    "name with signs": r"(?:[CcG]\+\+|[CF]#|(?<![\w.])\.NET|[bw]/[co]|[nN]/[aA]|km/h)(?![\w/])",
    "year without its century": r"^['’]\d\ds?\b(?!['’])",
    "number before a unit": rf"\d++(?:[.,]\d++)?+(?=(?:{_UNIT})\b(?![\-'’]))",
    "word or number": (
        rf"{LETTER}{_IN_WORD}*+(?:(?:{'|'.join(_JOINTS.values())}){LETTER}{_IN_WORD}*+)*+"
        rf"(?:{_BRACKETED_ENDING}|(?<=\p{{Ll}}{{3}})@(?![\w.\[]))?"
    ),
    "words without spaces": UNSPACED_RUN.pattern,
    "number in their digits": r"\d++(?:[.,:/]\d++)*+",
    "arrow": r"<?(?:-{1,3}|={1,3})>|<-{1,3}",
    "run of stops": r"\.{2,}|[!?]{2,}\.*|[!?]\.+",
    "run of one sign": "|".join(rf"\{sign}{{2,}}" for sign in "-*=_~+#$<>,'`"),
    "emoji or other character": r"(?![\s\p{GCB=Prepend}])\X|\S",
}
_INVISIBLE = regex.compile(INVISIBLE, regex.V1)
# Most runs are one word or number with a quote, a bracket or a stop, which `re` cuts much faster.
PLAIN_LETTERS = "[A-Za-zÀ-ÖØ-öø-ɏΑ-Ρά-ώЀ-ҁ]++"
_PLAIN_WORD = rf"{PLAIN_LETTERS}(?:['’-]{PLAIN_LETTERS})*+[0-9]*+|[0-9]++(?:[.,:-][0-9]++)*+"
_PLAIN_RUN = re.compile(
    rf"""(?![xX]\))(["(“”«„‘¿¡$]?)({_PLAIN_WORD})(["”’»“%]?)(\)?)"""
    r"""(?:([,.!?…]|!{2,}|\.{2,})(["”»“)]?)|([:;]))?"""
)


def cut_run(run: str, language: str | None) -> list[str]:
    """The tokens of `run`. Together they hold all of its visible characters."""
    if plain := _PLAIN_RUN.fullmatch(run):
        tokens = list(filter(None, plain.groups()))
    elif not run.isascii() and len(parts := _INVISIBLE.split(run)) > 1:
        return [token for part in parts if part for token in cut_run(part, language)]
    else:
        tokens = _by_rules(run)
    if clitic_signs(language).search(run):
        tokens = part_clitics(tokens, language)
    return _join_abbreviations(tokens, language) if "." in tokens else tokens


@cache
def _token_pattern() -> regex.Pattern[str]:
    """Compiled on first use: it takes a tenth of a search's time, and few queries need it."""
    return regex.compile("|".join(_RULES.values()), regex.V1)


def _by_rules(run: str) -> list[str]:
    if run.isascii() or not UNSPACED_RUN.search(run):
        return _token_pattern().findall(run)
    return [
        word
        for token in _token_pattern().findall(run)
        for word in (split_run(token) if UNSPACED_RUN.match(token) else [token])
    ]


def _join_abbreviations(tokens: list[str], language: str | None) -> list[str]:
    joined: list[str] = []
    for token in tokens:
        if token == "." and joined and is_abbreviation(joined[-1], language):
            joined[-1] += token
        else:
            joined.append(token)
    return joined
