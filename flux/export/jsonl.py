"""JSON Lines."""

import json
from collections.abc import Mapping


def json_line(record: Mapping[str, object]) -> str:
    """`record` on one line, even for readers that end lines wherever Unicode allows."""
    line = json.dumps(record, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
