"""Any string as XML text, and as a value of the data types that TEI's attributes have."""

import re
from datetime import datetime
from urllib.parse import quote

_SPECIAL = re.compile("[\x00-\x08\x0b-\x1f&<>\ud800-\udfff\ufffe\uffff]")
# What XML cannot hold at all is left out, unless it parts two words.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_ESCAPES |= dict.fromkeys("\x0b\x0c\x1c\x1d\x1e\x1f", " ")
_LANGUAGE = re.compile(r"[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*")
_WEB_ADDRESS = re.compile(
    r"https?://[\w.-]+(:\d{1,5})?(/([\w./~?=&+,;:@-]|%[0-9a-f]{2})*)?", re.A | re.I
)
_DATE = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?(?:\.\d+)?(.*))?)?)?", re.A
)
# The offsets that both libxml2 and jing accept.
_OFFSET = re.compile(r"Z|[+-](0\d|1[0-2]):[0-5]\d|\+13:[0-5]\d|\+14:00", re.A)


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ESCAPES.get(found[0], ""), text)


def attribute(name: str, value: str | None) -> str:
    """` name="value"`, or nothing if there is no value."""
    if not value:
        return ""
    quoted = escape(value).replace('"', "&quot;")
    return f' {name}="{quoted}"'


def language_tag(code: str | None) -> str | None:
    tag = (code or "").strip().replace("_", "-")
    return tag if _LANGUAGE.fullmatch(tag) else None


def web_address(url: str) -> str | None:
    """`url`, if every validator takes it for a URI."""
    return url if _WEB_ADDRESS.fullmatch(url) else None


def relative_address(path: str) -> str:
    return quote(path.lstrip("/"), errors="replace")


def when(date: str | None) -> str | None:
    """An ISO 8601 date in the form of XML Schema, which has no time of day without seconds."""
    if not (found := _DATE.fullmatch(date or "")):
        return None
    year, month, day, hour, minute, second, offset = found.groups()
    try:
        datetime(
            int(year), int(month or 1), int(day or 1),
            int(hour or 0), int(minute or 0), int(second or 0),
        )  # fmt: skip
    except ValueError:
        return None
    if hour is None:
        return date
    zone = offset if _OFFSET.fullmatch(offset) else ""
    return f"{year}-{month}-{day}T{hour}:{minute}:{second or '00'}{zone}"
