"""Lines for terminals and lines of JSON, in which text from blogs stays text."""

import json
import re
from collections.abc import Mapping

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]|\r(?!\n)")


def printable(text: str) -> str:
    """`text` with � for each code that steers a terminal or is not Unicode. Lines and tabs stay."""
    return text if text.isprintable() else _CONTROL.sub("�", text)


def json_line(record: Mapping[str, object] | str) -> str:
    """`record` on one line, even for readers that end lines wherever Unicode allows."""
    line = json.dumps(record, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":
        if separator in line:  # far quicker than a replacement that finds nothing
            line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
