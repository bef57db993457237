"""TOML that people wrote, which can be too much for the parser."""

import re
import tomllib
from typing import Any

from detect.limits import MAX_KEY_PARTS

_NAME = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(
    rf"(?:^[ \t\[]*+|[{{,][ \t]*+)(?:{_NAME}[ \t]*+\.[ \t]*+){{{MAX_KEY_PARTS}}}", re.MULTILINE
)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError`, with one line that says what is wrong."""
    try:
        if not _LONG_KEY.search(text):
            return tomllib.loads(text)
    except RecursionError:
        pass
    raise ValueError("it is nested too deeply")
