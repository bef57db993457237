"""Where a text names one of the people of its blog.

Many names are also words (Rose, Will), and replacing those would falsify the text. So a name
counts where its spelling or its place shows that a person is meant. The further a writer is from
the text, the more must show it: being answered, writing in the thread, writing on the blog.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import regex

from flux.export.addressing import Surroundings
from flux.export.contacts import Edit
from flux.export.lookups import DECLINING, lookups_for, plain, possible_stems, without_affixes
from flux.export.people import ACRONYM, LONG, People, Voice, Wordiness
from flux.export.roster import NICKNAME, Form, Key, key
from flux.text.names import unaccented
from flux.text.search_terms import Term, placed_terms

_HANDLE = regex.compile(r"(?<![\w@])@(\w++(?:[.\-]\w++)*+)(?:@[\w.\-]+\w)?")
# Keywords of CSS, JSON-LD, Java and documentation comments, which blogs show without marking them.
_AT_KEYWORD = regex.compile(
    "media|import|font-face|keyframes|charset|supports|include|mixin|extend|type|context|id|graph"
    "|override|test|param|returns?|throws|author|see|since|deprecated|var|property|interface|end",
    regex.I,
)
_GOES_ON_AS_CODE = regex.compile(r"""[({\[=/]|(?<=\.(?:com|org|net))|["']\s?[:=]""")
_PLURAL_IN_S = {"ca", "es", "fr", "gl", "pt"}  # languages in which -s is no genitive
_CLAUSE_GOES_ON = re.compile(r" \w")
_INNER_CAPITAL = regex.compile(r"\p{Ll}\p{Lu}")


class Passage(NamedTuple):
    """A paragraph, a title or a tag."""

    text: str
    code: Collection[tuple[int, int]] = ()  # the spans that are program code
    voice: Voice = Voice()

    def is_code_at(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.code)


class Mentions:
    def __init__(self, people: People, pseudonym: Callable[[str], str]) -> None:
        self._people = people
        self._pseudonym = pseudonym
        self._lookups = lookups_for(people.languages)
        self._declines = not DECLINING.isdisjoint(people.languages)

    def edits(self, passage: Passage) -> Iterator[Edit]:
        """A pseudonym for each name, and for each @handle whether its owner is known or not."""
        for name, start, end in self._candidates(passage.text):
            form = self._people.form(name)
            if not form:
                continue
            if rest := self._rest_of_full_name(name, form, passage.text, start, end):
                yield Edit(start, end + len(rest), self._pseudonym(form.name), "name")
            elif self._means_person(name, form, passage, start, end):
                yield Edit(start, end, self._pseudonym(form.name), form.rule)
        if "@" in passage.text:
            yield from self._handles(passage)

    def may_be_in(self, text: str) -> bool:
        return "@" in text or any(self._candidates(text))

    def _handles(self, passage: Passage) -> Iterator[Edit]:
        for match in _HANDLE.finditer(passage.text):
            handle, known = match[1], self._people.form(key(match[1]))
            is_code = (
                passage.is_code_at(match.start())
                or _GOES_ON_AS_CODE.match(passage.text, match.end())
                or _AT_KEYWORD.fullmatch(handle)
            )
            if not handle[0].isdigit() and (
                key(handle) in self._people.thread.forms or not is_code
            ):
                owner = known.name if known else handle
                yield Edit(match.start(1), match.end(), self._pseudonym(owner), "handle")

    def _candidates(self, text: str) -> Iterator[tuple[Key, int, int]]:
        """The places that spell a name. Only the words that may begin one are cut into terms."""
        searched = plain(text)
        present = set(searched.split())
        if unusual := self._lookups.unusual(present):
            present |= self._lookups.of_all(unusual)
        if not (names := self._possible_in(present)):
            return
        # Enough for the longest name, with spaces between its terms and an accent on each letter.
        reach = 3 * max(len(" ".join(name[1:])) for each in names.values() for name in each)
        holding = [word for word in unusual if not names.keys().isdisjoint(self._lookups[word])]
        for word in sorted({*names, *holding}):
            needs_address = word in names and all(map(self._people.needs_address, names[word]))
            for start, end in _places(word, searched):
                if needs_address and _CLAUSE_GOES_ON.match(text, end):
                    continue
                found = [
                    Term(unaccented(term), start + first, start + last)
                    for term, first, last in placed_terms(text[start : end + reach])
                ]
                for at in (at for at, term in enumerate(found) if term.start < end):
                    yield from self._names_at(text, found, at, names)

    def _possible_in(self, terms: set[str]) -> dict[str, set[Key]]:
        """The names that a text with these terms may hold, by the terms that begin them."""
        names: dict[str, set[Key]] = {}
        for roster in (self._people.thread, self._people.blog):
            for first, name in roster.possible_in(terms):
                names.setdefault(first, set()).add(name)
            for stem in roster.stems.keys() & terms if self._declines else ():
                names.setdefault(stem, set()).add(roster.stems[stem])
        return names

    def _names_at(
        self, text: str, found: list[Term], at: int, names: dict[str, set[Key]]
    ) -> Iterator[tuple[Key, int, int]]:
        people, (first, start, end) = self._people, found[at]
        for name in sorted(names.get(first, ())):
            if name == tuple(term.text for term in found[at : at + len(name)]):
                yield name, start, found[at + len(name) - 1].end
        if text[start].islower() or people.form((first,)):
            return
        for bare, prefix, suffix in without_affixes(first):
            is_name = people.form((bare,)) and people.wordiness(bare) is not Wordiness.WORD
            is_plural = people.languages <= _PLURAL_IN_S and (bare,) not in people.thread.forms
            if is_name and not is_plural and people.wordiness(first) is Wordiness.NAME:
                yield (bare,), start + prefix, end - suffix
        for stem in possible_stems(first) if self._declines else ():
            declined = people.thread.stems.get(stem) or people.blog.stems.get(stem)
            if declined and people.wordiness(first) is Wordiness.NAME:
                yield declined, start, end
                return

    def _rest_of_full_name(self, name: Key, form: Form, text: str, start: int, end: int) -> str:
        """What follows a first name, if it is a middle name and the writer's surname."""
        first, *others = key(form.name)
        if name != (first,) or not others or not text[start].isupper():
            return ""
        words = Surroundings(text, start, end).names_after()
        while words and not (key(words[-1])[0] in others and self._people.is_name(words[-1])):
            words.pop()
        return f" {' '.join(words)}" if len(words) > 1 else ""

    def _means_person(self, name: Key, form: Form, passage: Passage, start: int, end: int) -> bool:
        people, written = self._people, passage.text[start:end]
        wordiness = min(map(people.wordiness, filter(str.isalnum, name)), default=Wordiness.NAME)
        is_here = name in people.thread.forms
        is_several_words = len(name) > 1 and not written.isalpha()
        if wordiness is Wordiness.WORD and written.islower() and not is_here:
            return False
        place = Surroundings(
            passage.text, start, end, has_capital_nouns=passage.voice.has_capital_nouns
        )
        if place.is_home_folder():
            return wordiness < Wordiness.WORD
        if passage.is_code_at(start):  # such as an author's line
            is_whole = form.rule == "name" and (is_here or is_several_words)
            return is_whole and wordiness is Wordiness.NAME
        if is_several_words:
            as_signed = written == form.name and not (written[1:].islower() or written.islower())
            stands_out = written.istitle() or as_signed or (is_here and " " not in written)
            return wordiness is Wordiness.NAME or stands_out or (is_here and place.is_addressed())
        if written in form.name and _INNER_CAPITAL.search(written):
            return True
        if wordiness < Wordiness.WORD and place.follows_introduction():
            return wordiness is Wordiness.NAME or not written.islower()
        is_other = wordiness < Wordiness.WORD and people.is_somebody_else(name, form, place)
        if not is_here:
            return not is_other and self._means_absent_writer(name, form, written, place)
        if people.is_subject_of_writer(name, form):
            return place.is_addressed() or place.is_tagged()
        is_partner = form.name in passage.voice.partners
        if is_other and is_partner and place.begins_line():
            return True  # they sign, or are addressed, with a surname that their account lacks
        if is_other or (people.is_topic(name, form) and not is_partner):
            return place.is_addressed() or place.is_tagged()
        if is_partner and written.istitle() and not place.begins_sentence():
            is_title = place.begins_title() and not place.has_capital_nouns
            return wordiness < Wordiness.WORD or not (is_title or place.follows_determiner())
        if wordiness is Wordiness.BOTH and written == form.name and place.is_set_off():
            return True
        return self._means_present_writer(wordiness, written, place)

    def _means_present_writer(
        self, wordiness: Wordiness, written: str, place: Surroundings
    ) -> bool:
        if wordiness == Wordiness.NAME and not written.islower():
            return True
        if place.follows_determiner():
            return False
        if wordiness == Wordiness.NAME:
            return True
        if written.islower():
            return place.follows_formula() and place.ends_clause()
        if wordiness == Wordiness.BOTH:
            return True
        if place.is_addressed() and (place.ends_clause() or not place.begins_title()):
            return True
        # "with Will", but neither "Will you" nor "in The Times"
        has_telling_capital = written.istitle() and not place.has_capital_nouns
        is_in_title = place.begins_title() or (
            place.name_before() and not place.name_before_begins_sentence()
        )
        return has_telling_capital and not (place.begins_sentence() or is_in_title)

    def _means_absent_writer(
        self, name: Key, form: Form, written: str, place: Surroundings
    ) -> bool:
        """For one word of the name of somebody who wrote only in other threads."""
        wordiness = self._people.wordiness(name[0])
        if wordiness is Wordiness.WORD:
            return written.istitle() and place.follows_formula() and place.ends_clause()
        is_topic = self._people.is_topic(name, form)
        if is_topic and place.follows_formula():
            return place.ends_clause()
        if place.follows_formula() or (place.is_tagged() and form.rule == "name"):
            return True
        if form.rule == NICKNAME or is_topic:
            return False
        if written.isupper() and len(written) <= ACRONYM and written not in form.name:
            return False
        if self._people.names_stranger(name, form, written):
            return False
        if wordiness is Wordiness.BOTH:
            return written.istitle() and not (place.begins_sentence() or place.follows_determiner())
        if written.islower():
            is_unlike_words = len(written) >= LONG or not written.isalpha()
            is_telling = is_unlike_words or (form.any_case and place.is_set_off())
            return form.rule == "name" and is_telling and not place.follows_determiner()
        return True


def _places(word: str, text: str) -> Iterator[tuple[int, int]]:
    """Where `word` stands between spaces."""
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        end = start + len(word)
        if not (text[start - 1 : start].strip() or text[end : end + 1].strip()):
            yield start, end
