"""The one sanitiser that every string of a record passes through."""

import re
from unicodedata import category, normalize
from urllib.parse import quote

# Windows-1252 as browsers read it: its five unassigned bytes are the C1 controls.
WINDOWS_1252 = "".join(bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(256))
_TO_LATIN_1 = {ord(char): n for n, char in enumerate(WINDOWS_1252) if ord(char) > 255}

# What the bytes of one UTF-8 character look like when they are read as Windows-1252 or Latin-1.
_NEXT = f"[\x80-\xbf{''.join(map(chr, _TO_LATIN_1))}]"
_MISREAD = f"[Â-ß]{_NEXT}|[à-ï]{_NEXT}{{2}}|[ð-ô]{_NEXT}{{3}}"
_MISREAD_RUN = re.compile(f"(?:{_MISREAD})+")
# Honest text has such pairs too („Spaß“, «CAFÉ»), but none of these.
_SURELY_MISREAD = re.compile(
    f"Ã(?<![A-ZÀ-Þ“«]Ã){_NEXT}|Â(?!(?<=[A-ZÀ-Þ«]Â)»)[\xa0-\xbf]"
    f"|â[€\x80]{_NEXT}|ð[Ÿ\x9f]{_NEXT}{{2}}"
    f"|[ÄÅ](?<=[a-z].){_NEXT}[a-z]|(?:{_MISREAD}){{3}}"
)
_ILLEGAL = r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\ufeff\ufffe\uffff"
_REMOVED = re.compile(f"[{_ILLEGAL}]")
_MAYBE_MISREAD = re.compile(f"[Â-ô]{_NEXT}")
_SURROGATE = re.compile("[\ud800-\udfff]")


def _reread(run: re.Match[str]) -> str:
    try:
        return run[0].translate(_TO_LATIN_1).encode("latin-1").decode()
    except UnicodeDecodeError:
        return run[0]


def repair(text: str) -> str:
    """Undo double encoding: `GrÃ¼ÃŸe` becomes `Grüße`."""
    for _ in range(3):  # each careless database move adds a layer
        if not _SURELY_MISREAD.search(text):
            break
        text = _MISREAD_RUN.sub(_reread, text)
    return text


def sanitise(text: str) -> str:
    """`text` repaired and composed (NFC), without controls and soft hyphens. Joiners stay."""
    return normalize("NFC", _REMOVED.sub("", repair(text) if _MAYBE_MISREAD.search(text) else text))


def fold(text: str) -> str:
    """`text` sanitised, with its white space folded. It must hold no lone surrogates."""
    if not text.isascii():
        text = normalize("NFC", repair(text) if _MAYBE_MISREAD.search(text) else text)
    text = text.strip()
    if text.isprintable() and "  " not in text:  # of all white space, only the space is printable
        return text
    return " ".join(_REMOVED.sub("", text).split())


def one_line(text: str) -> str:
    """Any `text` sanitised, with its white space folded. The result is legal in XML."""
    return fold(text if text.isascii() else _SURROGATE.sub("", text))


def printable_url(url: str) -> str:
    """`url` with its control characters and lone surrogates percent-encoded."""
    if url.isprintable():
        return url
    return "".join(
        quote(c, errors="surrogatepass") if category(c) in ("Cc", "Cs") else c for c in url
    )
