"""The regular expressions of a query, matched against a lexicon in bounded time."""

import math
import re
import time
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from flux.errors import UsageError
from flux.search.arrays import Mask, Numbers, booleans, flags, strings, taken
from flux.search.lexicon import Lexicon
from flux.search.literals import required_literals, rows_containing, rows_ending
from flux.text.keys import spelling, without_case, without_diacritics, word_key

_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")
# RE2 takes linear time, but in these it knows only ASCII, or differs otherwise.
_NOT_FOR_RE2 = re.compile(r"\\[wWdDsSbBC]|\[:|\{,")
_CLASSES = {r"\w": r"\pL\pM\pN_", r"\d": r"\p{Nd}"}
_SET_OR_ESCAPE = re.compile(r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]?|\\.")
_AFFIX = re.compile(r"(\.\*)?(\w+)(\.\*)?")  # the commonest expressions, and ten times quicker
_COUNT = re.compile(r"\{(\d+)")
_MOST_REPEATS = 100_000  # compiling writes out the counts, and nested ones multiply
_SECONDS, _SECONDS_A_WORD = 2, 0.00005
_ESCAPE_OR_BEYOND_ASCII = re.compile(r"\\[\0-\x7f]|\\?([^\0-\x7f]+)")
_ESCAPED_SIGN = re.compile(r"\\(\W)")
_LITERALS = re.compile(r"(?:[^\\.^$*+?{}\[\]()]|\\[^\w|])*+")  # with | between them
_MOST_LOOKED_UP = 200  # literals; for more, one pass over the lexicon is quicker


class WordPattern:
    """It must match a whole value. As in CQP, the flag c ignores case and d diacritics, while l
    takes the string literally and cancels both.

    Raises `ValueError` if the expression is not valid.
    """

    def __init__(self, source: str, options: str = "") -> None:
        self._source = source
        is_literal = "l" in options
        self._ignore_case = "c" in options and not is_literal
        self._ignore_diacritics = "d" in options and not is_literal
        self.literals: list[str] = []  # all that it matches, if it is no more than a list of words
        if is_literal:
            self.literals = [source]
        elif _LITERALS.fullmatch(source):
            self.literals = _ESCAPED_SIGN.sub(r"\1", source).split("|")
        composed = unicodedata.normalize("NFC", source)
        self._pattern = _ESCAPE_OR_BEYOND_ASCII.sub(self._comparable_piece, composed)
        self._required = required_literals(self._pattern)
        self._backtracking = None
        if self.literals:
            return
        spelt_out = _SET_OR_ESCAPE.sub(_with_unicode_classes, self._pattern)
        if not _NOT_FOR_RE2.search(spelt_out) and _suits_re2(spelt_out):
            self._pattern = spelt_out
        else:
            self._backtracking = _compiled(self._pattern, self._ignore_case)

    def rows_in(self, lexicon: Lexicon) -> Numbers:
        """The rows that match, in order."""
        column = lexicon.keys if self._ignore_case else lexicon.values
        prefix, infix, suffix = map(str.lower if self._ignore_case else str, self._required)
        if 0 < len(self.literals) <= _MOST_LOOKED_UP:
            alike = {row for each in self.literals for row in lexicon.rows_like(word_key(each))}
            rows = np.array(sorted(alike), np.int64)
        elif prefix:
            span = lexicon.rows_like(word_key(prefix), is_prefix=True)
            fits = self.matching(column[span.start : span.stop])
            return np.flatnonzero(fits) + span.start
        elif self._ignore_diacritics or not infix:
            return np.flatnonzero(self.matching(column))
        else:
            rows = rows_ending(column, suffix) if suffix else rows_containing(column, infix)
            if self._pattern in (f".*{suffix}", f".*{infix}.*"):
                return rows
        return rows[self.matching(taken(column, rows))]

    def matching(self, values: pa.Array) -> Mask:
        """Which of some spellings match; with the flag c, which of some keys."""
        if self._ignore_diacritics:
            values = _without_diacritics(values)
        if self.literals:
            return flags(pc.is_in(values, strings(map(self._comparable, self.literals))))
        if not self._ignore_case and (affix := _AFFIX.fullmatch(self._pattern)):
            before, letters, after = affix.groups()
            at_one_end = pc.ends_with if before else pc.starts_with
            return flags((pc.match_substring if before and after else at_one_end)(values, letters))
        if self._backtracking:
            return self._within_time(self._backtracking, values)
        whole = f"^(?:{self._pattern})$"
        return flags(pc.match_substring_regex(values, whole, ignore_case=self._ignore_case))

    def _comparable(self, text: str) -> str:
        text = without_case(spelling(text)) if self._ignore_case else spelling(text)
        return without_diacritics(text) if self._ignore_diacritics else text

    def _comparable_piece(self, piece: re.Match[str]) -> str:
        return self._comparable(piece[1]).replace("-", r"\-") if piece[1] else piece[0]

    def _within_time(self, pattern: "regex.Pattern[str]", words: pa.Array) -> Mask:
        deadline = time.thread_time() + _SECONDS + _SECONDS_A_WORD * len(words)
        found = np.zeros(len(words), bool)
        try:
            for row, word in enumerate(words.to_pylist()):
                found[row] = pattern.fullmatch(word, timeout=_SECONDS) is not None
                if time.thread_time() > deadline:
                    raise TimeoutError
        except (TimeoutError, MemoryError):
            raise UsageError(
                f'The expression "{self._source}" takes too long. Avoid nested repetitions.'
            ) from None
        return found


def _with_unicode_classes(piece: re.Match[str]) -> str:
    inner = re.sub(r"\\.", lambda escape: _CLASSES.get(escape[0], escape[0]), piece[0])
    return f"[{inner}]" if piece[0] in _CLASSES else inner


def _suits_re2(pattern: str) -> bool:
    try:
        for form in (pattern, f"^(?:{pattern})$"):
            pc.match_substring_regex(strings([""]), form)
    except pa.ArrowInvalid:
        return False
    return True


def _compiled(pattern: str, ignore_case: bool) -> "regex.Pattern[str]":
    if math.prod(max(1, int(count)) for count in _COUNT.findall(pattern)) > _MOST_REPEATS:
        raise ValueError("it repeats too often")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except regex.error as error:
        raise ValueError(str(error).partition(" at position")[0]) from None


def _without_diacritics(values: pa.Array) -> pa.Array:
    is_accented = ~flags(pc.string_is_ascii(values))
    accented = taken(values, np.flatnonzero(is_accented)).to_pylist()
    bare = strings(map(without_diacritics, accented))
    return pc.replace_with_mask(values, booleans(is_accented), bare)


def quoted_literal(*words: str) -> str:
    """The pattern, in its quotation marks, that matches just these words."""
    escaped = "|".join(_SPECIAL.sub(r"\\\g<0>", word).replace('"', '\\"') for word in words)
    return f'"{escaped}"'
