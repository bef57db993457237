"""From the bytes of a page to its text, whatever the page claims to be."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from extract.text import WINDOWS_1252

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_HEADER = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]{1,40})""", re.I | re.A)
_META = re.compile(
    rb"""<(?:meta|\?xml)\b[^<>]{0,200}?(?:charset|encoding)\s*=\s*["']?\s*([\w.:-]{1,40})""", re.I
)
_MARKUP = re.compile(rb"<[^<>]*>")
_HIGH_BYTES = bytes(range(128, 256))
_SAMPLE = 50_000

# Labels that browsers know and Python does not.
_LABELS = {
    "windows-874": "cp874", "windows-31j": "cp932", "x-sjis": "cp932", "x-gbk": "gb18030",
    "x-euc-jp": "euc_jp", "iso-8859-8-i": "iso8859-8", "windows-949": "cp949",
}  # fmt: skip
# Pages that name the left encoding are written in its superset.
_SUPERSETS = {
    "iso8859-1": "cp1252", "iso8859-9": "cp1254", "iso8859-11": "cp874", "tis-620": "cp874",
    "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949",
    "big5": "big5hkscs",
}  # fmt: skip
_LEGACY = (
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258",
    "cp874", "koi8-r", "koi8-u", "iso8859-2", "gb18030", "big5hkscs", "cp932", "euc_jp", "cp949",
)  # fmt: skip
_ONLY_IF_DECLARED = (
    "cp866", "mac-roman", "mac-cyrillic",
    *(f"iso8859-{n}" for n in (*range(3, 9), 10, *range(13, 17))),
)  # fmt: skip


def _one_byte_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    # Two or three bytes are a character that an excerpt cut in half.
    return WINDOWS_1252[stray[0]] if len(stray) == 1 else "\ufffd", error.end


codecs.register_error("flux-windows-1252", _one_byte_as_windows_1252)


def decode(content: bytes, content_type: str = "") -> str:
    """Read by byte order mark, as mostly valid UTF-8, as declared, or by guess. Never fails."""
    if wide := _wide_encoding(content):
        return content.decode(wide, "replace")
    content = content.removeprefix(codecs.BOM_UTF8)
    if b"\x1b" in content and b"\x1b$B" in content and content.isascii():
        return content.decode("iso2022_jp_ext", "replace")
    try:
        return content.decode()
    except UnicodeDecodeError:
        if _is_mostly_utf8(content):
            return content.decode("utf-8", "flux-windows-1252")
    encoding = next(_declared(content, content_type), None) or _guess(content)
    if encoding == "cp1252":
        return codecs.charmap_decode(content, "strict", WINDOWS_1252)[0]
    return content.decode(encoding, "replace")


def extends_ascii(content: bytes) -> bool:
    """Whether the markup can be searched before it is decoded."""
    return not (_wide_encoding(content) or b"\x1b" in content)


def as_utf8(content: bytes, content_type: str = "") -> bytes:
    """What `decode` reads, as UTF-8. Most pages are that already, and need no copy."""
    if extends_ascii(content):
        with suppress(UnicodeDecodeError):
            content.decode()
            return content.removeprefix(codecs.BOM_UTF8)
    return decode(content, content_type).encode("utf-8", "ignore")


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    if content[:8].count(0) == 4 and b"<" in content[:64]:
        if not any(content[1:8:2]):
            return "utf-16-le"
        if not any(content[0:8:2]):
            return "utf-16-be"
    return None


def _is_mostly_utf8(content: bytes) -> bool:
    """Legacy text forms valid sequences by chance, but far fewer than invalid ones."""
    text = content.decode("utf-8", "replace")
    invalid = text.count("\ufffd") - content.count("\ufffd".encode())
    beyond_ascii = len(text) - len(content.translate(None, _HIGH_BYTES))
    return beyond_ascii - invalid >= invalid


def _declared(content: bytes, content_type: str) -> Iterator[str]:
    """The legacy encodings that the header and then the markup name."""
    labels = _HEADER.findall(content_type) + [m.decode() for m in _META.findall(content[:_SAMPLE])]
    for label in labels:
        try:
            name = codecs.lookup(_LABELS.get(label.lower(), label)).name
        except LookupError:
            continue
        name = _SUPERSETS.get(name, name)
        if name in _LEGACY or name in _ONLY_IF_DECLARED:
            yield name


def _guess(content: bytes) -> str:
    from charset_normalizer import from_bytes  # slow to import, and rarely needed

    pieces = [p for p in _MARKUP.split(content[: 20 * _SAMPLE]) if not p.isascii()]
    sample = b" ".join(pieces)[:_SAMPLE]
    high = len(sample) - len(sample.translate(None, _HIGH_BYTES))
    matches = from_bytes(sample, cp_isolation=list(_LEGACY), preemptive_behaviour=False)
    best = matches.best()
    if best is None or high < 4:
        return "cp1252"
    # The Latin code pages differ in few letters, and the western one is by far the commonest.
    if high < 0.3 * len(sample) and _looks_western(sample):
        return "cp1252"
    return codecs.lookup(best.encoding).name


# Read as Windows-1252, other Latin code pages put symbols and rare letters inside words.
_NOT_WESTERN = re.compile(
    rb"[a-z][\xb1\xb3\xb6\xb9\xbc\xbe\xbf\x9c\x9f\x9a\x9e\x9d\xfd\xfe][a-z]|[\xc0-\xff]{4}"
)


def _looks_western(sample: bytes) -> bool:
    high = len(sample) - len(sample.translate(None, _HIGH_BYTES))
    return len(_NOT_WESTERN.findall(sample)) * 25 < high
