"""Short names for Creative Commons licences, as `--licence` takes them."""

import re

ANY = "cc"
KINDS = ("by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd", "cc0", "pdm")
OPEN_KINDS = ("by", "by-sa", "cc0", "pdm")  # by the Open Definition, which NC and ND do not meet

_SYNONYMS = {"by-nd-nc": "by-nc-nd", "zero": "cc0", "0": "cc0", "mark": "pdm", "any": ANY}
_URL = re.compile(r"creativecommons\.org/(?:licenses|publicdomain)/([a-z+-]+)(?:/(\d\.\d))?")
_NAME = re.compile(r"(?:cc-)?(.+?)(?:-(\d\.\d))?")


def parse_licence(text: str) -> tuple[str, str | None]:
    """The kind and version in a licence's URL, or in a name such as `CC BY-SA 4.0`."""
    text = re.sub(r"[\s_]+", "-", text.strip().lower())
    match = _URL.search(text) or _NAME.fullmatch(text)
    return (_SYNONYMS.get(match[1], match[1]), match[2]) if match else ("", None)


def is_licensed_as(licence: str, wanted: str) -> bool:
    """Whether `licence` is of the `wanted` kind, and of its version if `wanted` names one."""
    kind, version = parse_licence(licence)
    wanted_kind, wanted_version = parse_licence(wanted)
    return wanted_kind in (ANY, kind) and wanted_version in (None, version)
