"""The letters that every match of a regular expression has, and the strings that have them.

Comparing bytes is many times quicker than an expression, which then checks only what is left.
"""

import re

import numpy as np
import pyarrow as pa

from flux.search.arrays import Numbers, group_starts, string_bytes

# Alternatives, flags, and escapes that go on for several characters.
_NOT_ANALYSED = re.compile(r"\||\(\?|\\[^\WwWdDsSbB]")
_ITEM = re.compile(
    r"(\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]?|\\.|.)((?:[*+?]|\{[^}]*\})*+)", re.DOTALL
)
_LITERAL = re.compile(r"[^\\.^$*+?{}\[\]()]|\\\W")
_BYTES_AT_ONCE = 1 << 18  # stay in the processor's cache


def required_literals(pattern: str) -> tuple[str, str, str]:
    """What a whole match must begin with, contain and end with. Each can be empty."""
    if _NOT_ANALYSED.search(pattern):
        return "", "", ""
    runs, depth = [""], 0
    for item, repetition in _ITEM.findall(pattern):
        depth += {"(": 1, ")": -1}.get(item, 0)
        if _LITERAL.fullmatch(item) and not (depth or repetition):
            runs[-1] += item[-1]
        else:
            runs.append("")
    return runs[0], max(runs, key=len), runs[-1]


def rows_ending(values: pa.Array, suffix: str) -> Numbers:
    offsets, data = string_bytes(values)
    wanted = suffix.encode()
    if not len(data):
        return np.zeros(0, np.int64)
    rows = np.flatnonzero(data.take(offsets[1:] - 1, mode="clip") == wanted[-1])
    ends = offsets[1:][rows]
    fits = ends - offsets[rows] >= len(wanted)
    for distance, byte in enumerate(reversed(wanted[:-1]), 2):
        fits &= data.take(ends - distance, mode="clip") == byte
    return rows[fits]


def rows_containing(values: pa.Array, infix: str) -> Numbers:
    offsets, data = string_bytes(values)
    wanted, found = infix.encode(), [np.zeros(0, np.int64)]
    last_start = len(data) - len(wanted)
    for start in range(0, last_start + 1, _BYTES_AT_ONCE):
        stop = min(start + _BYTES_AT_ONCE, last_start + 1)
        fits = data[start:stop] == wanted[0]
        for distance, byte in enumerate(wanted[1:], 1):
            fits &= data[start + distance : stop + distance] == byte
        found.append(np.flatnonzero(fits) + start)
    places = np.concatenate(found).astype(offsets.dtype)
    rows = offsets.searchsorted(places, "right") - 1
    rows = rows[places + len(wanted) <= offsets[rows + 1]]
    return np.asarray(rows[group_starts(rows)])
