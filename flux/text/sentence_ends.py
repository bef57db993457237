"""Where the sentences of a paragraph end, and which stops belong to the word before them."""

import re
from enum import Enum, auto
from functools import lru_cache

import regex

from flux.text.abbreviations import function_words as function_words
from flux.text.abbreviations import (
    is_abbreviation_before_name,
    is_abbreviation_before_number,
    is_function_word,
    is_leading,
    may_be_abbreviation,
    may_be_ordinal,
)
from flux.text.token_rules import EMOTICON

Token = tuple[str, bool]  # the token, and whether white space follows it
Sentence = list[Token]


class Mark(Enum):
    """The kinds of token after which a sentence can end."""

    STOP = auto()  # . ! ? … and their like in other scripts
    ABBREVIATION = auto()  # with its stop
    SMILEY = auto()  # an emoticon or emoji
    BREAK = auto()  # a colon, a semicolon, an address or a row of signs


_MARKS = regex.compile(
    r"(?P<STOP>[\p{Sentence_Terminal}…\u037e]+)"
    rf"|(?P<SMILEY>{EMOTICON}|(?![©®™↔-↪▪-◾✔✓➡])[\p{{Extended_Pictographic}}\p{{RI}}].*)"
    r"|(?P<BREAK>[:;]|[*=_~\-]{3,}|(?:https?://|www\.).*)"
    r"|(?P<ABBREVIATION>\p{L}.*\.)",
    regex.V1,
)
_WORD = re.compile(r"[^\W_]++(?:['’,/-][^\W_]*+)*+(?<![,/-])")  # and so no mark
_GREEK = regex.compile(r"\p{Greek}{2}")
_PAUSE = regex.compile(r"[,;:،؛、，；：/]")
_CLOSER = regex.compile(r"[\p{Pe}\p{Pf}\"']|''")
_OPENER = regex.compile(r"\p{Pi}")  # which closes in German
_DASH = regex.compile(r"\p{Pd}+")
_INITIAL = regex.compile(r"[\p{Lu}\p{Arabic}\p{Hebrew}]")
_GERMAN_DETERMINER = regex.compile(
    r"(?i)[aiu]m|zu[mr]|vom|beim|d(?:e[mnrs]|ie|as)|(?:[dkms]?ein|ihr|unser|jed)e?.?"
)
_QUOTES = frozenset({'"', ",,", "„", "“", "”"})
_LONGEST_MARK = 30  # characters that are looked at
_LOOK_AHEAD = 4  # tokens, past opening quotes and dashes
_SHORTEST_CLAUSE = 4  # tokens; fewer before a colon are a label, as in "Update:"


def mark_of(token: str) -> Mark | None:
    return None if token.isalnum() else _mark_of_signs(token[:_LONGEST_MARK])


@lru_cache(1 << 12)
def _mark_of_signs(token: str) -> Mark | None:
    found = None if _WORD.fullmatch(token) else _MARKS.fullmatch(token)
    return Mark[found.lastgroup] if found and found.lastgroup else None


class SentenceSplitter:
    """Splits the tokens of one paragraph. It looks only at the marks, which few tokens are."""

    def __init__(self, tokens: list[Token], language: str | None) -> None:
        self._tokens, self._language = tokens, language
        self._start = 0  # of the current sentence
        self._quotes = self._quotes_counted_to = 0

    def split(self, marks: list[tuple[int, Mark]]) -> list[Sentence]:
        """`marks` has the position and the kind of each token that `mark_of` knows."""
        sentences = []
        owned: list[int] = []  # the stops in the current sentence that belong to a word
        seen_to, last = 0, len(self._tokens) - 1
        for at, mark in marks:
            if at < seen_to:
                continue
            if mark is Mark.STOP and self._is_plain_end(at):
                sentences.append(self._take(at + 1, owned))
                owned = []
                continue
            if at == last and self._tokens[at][0] != ".":
                break
            if at < last and self._is_bracketed(at):
                continue
            if self._tokens[at][0] == "." and self._is_owned(at):
                owned.append(at)
                if not self._text(at - 1).islower():
                    continue
                mark = Mark.ABBREVIATION
            if mark is Mark.BREAK and self._is_greek_question_mark(at):
                mark = Mark.STOP
            end = self._end_of_trailers(at) if mark in (Mark.STOP, Mark.SMILEY) else at + 1
            seen_to = end
            if end < len(self._tokens) and self._ends_sentence(mark, at, end):
                sentences.append(self._take(end, owned))
                owned = []
        if self._start < len(self._tokens):
            sentences.append(self._take(len(self._tokens), owned))
        return sentences

    def _take(self, end: int, owned: list[int]) -> Sentence:
        """The current sentence, with each owned stop joined to its word."""
        sentence: Sentence = []
        for at in owned:
            sentence += self._tokens[self._start : at - 1]
            sentence.append((f"{self._tokens[at - 1][0]}.", self._tokens[at][1]))
            self._start = at + 1
        sentence += self._tokens[self._start : end]
        self._start = end
        return sentence

    def _text(self, at: int) -> str:
        return self._tokens[at][0] if self._start <= at < len(self._tokens) else ""

    def _next_word(self, at: int) -> str:
        for token, _ in self._tokens[at : at + _LOOK_AHEAD]:
            if token[0].isalnum():
                return token
        return ""

    def _opens_sentence(self, word: str) -> bool:
        """Whether `word` has a capital that only the beginning of a sentence explains."""
        if not word[:1].isupper() or word == "I" or word[1:].isupper():
            return False
        return is_function_word(word, self._language)

    def _is_plain_end(self, at: int) -> bool:
        """Most stops are: after a word in small letters, and before a capital or nothing."""
        word = self._tokens[at - 1][0]
        if not (at and len(word) > 1 and word.isascii() and word.islower()):
            return False
        return at + 1 == len(self._tokens) or self._tokens[at + 1][0][0].isupper()

    def _is_bracketed(self, at: int) -> bool:
        """`(!)` and `[...]` end no sentence."""
        return self._tokens[at + 1][0] in (")", "]") and self._text(at - 1) in ("(", "[")

    def _is_owned(self, at: int) -> bool:
        """Whether the stop belongs to an initial, an ordinal or a doubtful abbreviation."""
        word, following, language = self._text(at - 1), self._text(at + 1), self._language
        if not word or self._tokens[at - 1][1]:
            return False
        if self._is_letter_with_stop(at - 1) and (
            self._is_letter_with_stop(at - 3) or self._is_letter_with_stop(at + 1)
        ):
            return True  # z. B., J. R. Ewing
        if not following:
            return False
        if word[0].isdigit() or (len(word) > 1 and word.isupper()):
            return may_be_ordinal(word, language) and self._is_ordinal(at)
        if len(word) == 1 and _INITIAL.match(word):
            is_pronoun = word == "I" and language in ("en", None)
            return not (is_pronoun or self._opens_sentence(following))
        if following[0].isdigit() and is_abbreviation_before_number(word, language):
            return True
        if following[0].islower() or following[0].isdigit() or _PAUSE.match(following):
            is_second_half = len(word) == 2 and self._is_letter_with_stop(at - 3)  # p. ex.
            return is_second_half or may_be_abbreviation(word, language)
        if self._opens_sentence(following) and self._text(at + 2) != ".":
            return False
        if len(word) == 1 and may_be_abbreviation(word, language):
            return not self._text(at - 2)[-1:].isdigit()  # or it is a unit: 5 m.
        return is_abbreviation_before_name(word, language)

    def _is_letter_with_stop(self, at: int) -> bool:
        token = self._text(at)
        return len(token) == 1 and token.lower() != token.upper() and self._text(at + 1) == "."

    def _is_ordinal(self, at: int) -> bool:
        following = self._text(at + 1)
        if at - 1 == self._start or not following[0].isupper():
            return not (_CLOSER.match(following) or mark_of(following) is Mark.SMILEY)
        # German nouns have capitals, so there the word before a number shows an ordinal.
        if self._language not in ("de", "lb", None):
            return False
        is_determined = _GERMAN_DETERMINER.fullmatch(self._text(at - 2)) is not None
        return is_determined or not self._opens_sentence(following)

    def _is_greek_question_mark(self, at: int) -> bool:
        is_greek = self._language == "el" or _GREEK.match(self._text(at - 1))
        return bool(is_greek) and self._text(at) == ";"

    def _end_of_trailers(self, at: int) -> int:
        """Closing quotes and brackets, further stops and smileys stay with the sentence."""
        end = at + 1
        while end < len(self._tokens) and (
            self._closes(end) or mark_of(self._text(end)) in (Mark.STOP, Mark.SMILEY)
        ):
            end += 1
        return end

    def _closes(self, at: int) -> bool:
        token, has_space = self._tokens[at]
        if token[0].isalnum():
            return False
        leads_word = not has_space and self._text(at + 1)[:1].isalnum()
        if not self._tokens[at - 1][1]:
            return bool(_CLOSER.fullmatch(token) or (_OPENER.fullmatch(token) and not leads_word))
        if token == '"':
            return has_space and self._is_in_quotation(at)
        return token in ("»", "›", "”", ")", "]") and not leads_word  # as French sets them

    def _is_in_quotation(self, at: int) -> bool:
        uncounted = self._tokens[self._quotes_counted_to : at]
        self._quotes += sum(token in _QUOTES for token, _ in uncounted)
        self._quotes_counted_to = at
        return self._quotes % 2 == 1 or not self._next_word(at)

    def _ends_sentence(self, mark: Mark, at: int, end: int) -> bool:
        """Whether the sentence ends with the mark at `at`, whose trailers reach to `end`."""
        if _PAUSE.fullmatch(self._text(end)):
            return False
        word = self._next_word(end)
        if not word and end + _LOOK_AHEAD >= len(self._tokens):
            return False  # a few signs are no sentence
        if mark is Mark.STOP:
            return self._stop_ends_sentence(at, end, word)
        if mark is Mark.ABBREVIATION:
            if is_leading(self._text(at)[:-1], self._language) or self._is_letter_with_stop(end):
                return False
            return self._text(end) == word and self._opens_sentence(word)
        length = at - self._start
        if mark is Mark.BREAK:
            return length >= _SHORTEST_CLAUSE and self._tokens[at][1] and self._opens_sentence(word)
        if any(mark_of(token) is Mark.STOP for token, _ in self._tokens[at:end]):
            return length > 0 and not word[:1].islower()
        # A smiley can stand for a word, as in "I ❤ Paris".
        if length > 1 and (word[:1].isupper() or self._text(end)[0] == "@"):
            return self._language != "de" or self._opens_sentence(word)
        return length > 0 and self._opens_sentence(word)

    def _stop_ends_sentence(self, at: int, end: int, word: str) -> bool:
        stop, before = self._text(at), self._text(at - 1)
        if not before or (at - 1 == self._start and stop == "." and before.isdigit()):
            return False  # a leading ellipsis, or the number of an item
        if not self._tokens[end - 1][1] and (word[:1].islower() or word[:1].isdigit()):
            return not stop.isascii() and stop != "…"  # or it is inside a name or a formula
        if not word[:1].islower():
            return True
        # Bloggers often start sentences in lower case, but not after a quotation or an ellipsis.
        last = self._text(end - 1)
        if _DASH.fullmatch(self._text(end)):
            return False
        return last == "." or last[-1] in "!?;" or mark_of(last) is Mark.SMILEY
