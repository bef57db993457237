"""The built-in tokeniser, which serves the index, the exports and the report.

It cuts each distinct run of non-spaces once (`token_rules`), and then looks at the few tokens
after which a sentence can end (`sentence_ends`).
"""

import re
from collections.abc import Callable
from functools import lru_cache

from flux.text.abbreviations import is_abbreviation
from flux.text.sentence_ends import Mark, SentenceSplitter, Token, mark_of
from flux.text.sentence_ends import Sentence as Sentence
from flux.text.token_rules import PLAIN_LETTERS, cut_run

Tokeniser = Callable[[str, str | None], list[Sentence]]  # of a paragraph, given its language

LIBRARIES = ("babel", "icu4py", "regex", "stopwordsiso")  # whose versions can change a token

# Any stop after a word but those that `SentenceSplitter` takes for plain ends.
_DOUBTFUL_STOP = re.compile(r"\.(?<!\s\.)(?!(?<=[a-z]{2}\.)(?: [A-Z]|$))")
_is_spaced_word = re.compile(PLAIN_LETTERS).fullmatch
_ENDINGS = {sign: ((sign, True), mark_of(sign)) for sign in ",.!?:;"}
_LONGEST_REMEMBERED = 40  # characters; a longer run seldom comes again


def sentences(paragraph: str, language: str | None = None) -> list[Sentence]:
    """The built-in `Tokeniser`. Closing quotes and emoji stay with the sentence before them."""
    tokens: list[Token] = []
    marks: list[tuple[int, Mark]] = []
    for run in paragraph.split():
        # Nine runs in ten are a word, bare or with one sign. They skip the rules, for speed.
        if run.isalpha():
            if run.isascii() or _is_spaced_word(run):
                tokens.append((run, True))
                continue
        elif (ending := _ENDINGS.get(run[-1])) and _is_spaced_word(word := run[:-1]):
            sign, mark = ending
            if run[-1] != "." or not is_abbreviation(word, language):
                tokens += (word, False), sign
                if mark:
                    marks.append((len(tokens) - 1, mark))
                continue
        cut = _cut_remembered if len(run) <= _LONGEST_REMEMBERED else _cut
        run_tokens, run_marks = cut(run, language)
        for offset, mark in run_marks:
            marks.append((len(tokens) + offset, mark))
        tokens += run_tokens
    if not marks:
        return [tokens] if tokens else []
    return SentenceSplitter(tokens, language).split(marks)


def tokenise(paragraph: str, language: str | None = None) -> list[str]:
    """The tokens of `paragraph`. Together they hold all of its visible characters."""
    return [token for sentence in sentences(paragraph, language) for token, _ in sentence]


def count_tokens(paragraph: str, language: str | None = None) -> int:
    """How many tokens `tokenise` makes of `paragraph`, punctuation included."""
    # Counting is most of a report's time. Sentences matter only if a word may own a stop.
    if _DOUBTFUL_STOP.search(paragraph):
        return sum(map(len, sentences(paragraph, language)))
    runs = paragraph.split()
    count = len(runs)
    for run in runs:
        if not (run.isalpha() and run.isascii()):
            cut = _cut_remembered if len(run) <= _LONGEST_REMEMBERED else _cut
            count += len(cut(run, language)[0]) - 1
    return count


def _cut(run: str, language: str | None) -> tuple[list[Token], list[tuple[int, Mark]]]:
    """The tokens of a run of non-spaces, and the marks among them with their positions."""
    words = cut_run(run, language)
    tokens, marks = [], []
    for at, word in enumerate(words):
        tokens.append((word, False))
        if not word.isalnum() and (mark := mark_of(word)):
            marks.append((at, mark))
    if words:
        tokens[-1] = (words[-1], True)
    return tokens, marks


_cut_remembered = lru_cache(1 << 16)(_cut)
