"""The people whom the texts of a thread may name: its own, and the other writers of its blog."""

from collections.abc import Collection
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from extract.model import Comment, Post
from flux.export.addressing import Surroundings, name_lines
from flux.export.roster import Form, Key, Roster, key
from flux.export.vocabulary import CAPITALISED_NOUNS, Usage, function_terms
from flux.text.names import name_words, pieces_of

LONG = 8  # letters, from which an account's name is hardly a rare word by chance
ACRONYM = 3  # letters, up to which a word in capitals is rather that than a name
_GERMAN = 0.2  # the share of its texts, from which the words of a thread are judged as German
_ALSO_A_WORD, _MOSTLY_A_WORD = 0.3, 0.85  # shares of its uses
_PLACES = 50  # of a word in a thread, at which a stranger's name is looked for
# People do write under these names, but a text that has one hardly ever means such a writer.
_REVERED = frozenset(map(key, [
    "God", "Gott", "Dieu", "Dios", "Deus", "Dio", "Бог", "Allah", "Jesus", "Gesù", "Иисус",
    "Christ", "Cristo", "Buddha",
]))  # fmt: skip


class Wordiness(IntEnum):
    NAME = 0
    BOTH = 1  # as Rose
    WORD = 2  # as Kitchen, or Will


class Voice(NamedTuple):
    """What is known of the post or comment that a passage stands in."""

    partners: Collection[str] = ()  # of a comment: its writer, and those whom it answers
    has_capital_nouns: bool = False


class People:
    def __init__(self, post: Post, blog: Roster, usage: Usage) -> None:
        self._post, self.blog, self.usage = post, blog, usage
        # The author of a pingback is the title of a page.
        self.comments = [comment for comment in post.comments if comment.type != "pingback"]
        self._bloggers = post.authors or (post.author,)
        self._authors = {comment.id: comment.author for comment in self.comments if comment.id}
        self._wordiness: dict[str, Wordiness] = {}
        self._strangers: dict[tuple[Key, str], bool] = {}
        self._subjects: dict[Key, bool] = {}
        languages = [post.language or "en", *filter(None, (c.language for c in post.comments))]
        self.languages = set(languages)
        german = [language for language in languages if language in CAPITALISED_NOUNS]
        is_mixed = len(german) >= _GERMAN * len(languages)
        self._has_capital_nouns = is_mixed or post.language in CAPITALISED_NOUNS
        self.thread = Roster(filter(None, {*self._bloggers, *(c.author for c in self.comments)}))

    def form(self, name: Key) -> Form | None:
        """Whose name this is. Somebody in the thread comes before the other writers."""
        return self.thread.forms.get(name) or self.blog.forms.get(name)

    def voice(self, comment: Comment | None = None) -> Voice:
        """Of a comment, or else of the post."""
        if comment is None:
            return Voice((), self._has_capital_nouns)
        answered = (self._authors.get(n or 0) for n in (comment.parent, comment.addressee))
        is_german = self._has_capital_nouns or comment.language in CAPITALISED_NOUNS
        return Voice(set(filter(None, {comment.author, *answered})), is_german)

    def answered(self, comment: Comment) -> str | None:
        return self._authors.get(comment.parent or 0)

    def wordiness(self, term: str) -> Wordiness:
        if term not in self._wordiness:
            self._wordiness[term] = self._judge(term)
        return self._wordiness[term]

    def is_name(self, word: str) -> bool:
        return all(self.wordiness(term) is Wordiness.NAME for term in key(word) if term.isalnum())

    def needs_address(self, name: Key) -> bool:
        """Whether this is a common word or a topic, and nobody's name in this thread."""
        if len(name) > 1 or name in self.thread.forms:
            return False
        form = self.blog.forms[name]
        return self.wordiness(name[0]) is Wordiness.WORD or self.is_topic(name, form)

    def is_topic(self, found: Key, form: Form) -> bool:
        """Whether the word is rather what the blog is about, so that it needs a telling place."""
        if found in _REVERED:
            return True
        if form.may_be_topic and form.name not in self._bloggers:
            return self.usage.is_frequent(found[0]) or _is_acronym_in(found, form.name)
        return form.is_doubtful

    def is_subject_of_writer(self, found: Key, form: Form) -> bool:
        """Whether the post and the writer speak of this part of a nickname, as of Acme in AcmeMark.

        People do not use their own name in their sentences, nor sign in full without it.
        """
        if not (form.is_piece or form.may_be_topic) or form.name in self._bloggers:
            return False
        if found not in self._subjects:
            word = found[0].upper() if _is_acronym_in(found, form.name) else found[0].title()
            own = "\n".join(each.text for each in self.comments if each.author == form.name)
            is_used = any(place.is_talked_about() for place in self._places(word, own))
            is_left_out = any(
                word not in line and line[0] in form.name and line[0] not in self._post.text
                for line in name_lines(own)
            )
            self._subjects[found] = (is_used or is_left_out) and word in self._post.text
        return self._subjects[found]

    def is_somebody_else(self, found: Key, form: Form, place: Surroundings) -> bool:
        """Whether a writer's name is a part of another's, as Paul is of Paul Klee."""
        if form.name in self._bloggers:
            return False
        is_absent = found not in self.thread.forms
        before, after = place.name_before(), place.name_after()
        # A capital tells nothing at the start of a sentence, or in German.
        neighbours = (
            (before, not (place.has_capital_nouns or place.name_before_begins_sentence())),
            (after, not place.has_capital_nouns),
        )
        # The rest of their own name may be declined or misspelt.
        beginnings = {part[:3] for part in key(form.name) if part not in found}
        return any(
            not self._may_go_with(key(word), form)
            and (term := key(word)[0])[:3] not in beginnings
            and (not self.is_function_word(term) or (is_absent and capital_tells and len(term) > 2))
            and (capital_tells or self.usage.is_known_name(term))
            for word, capital_tells in neighbours
            if word
        )

    def names_stranger(self, found: Key, form: Form, written: str) -> bool:
        """Whether the thread has this word in a stranger's full name, as Klee in Paul Klee."""
        if (found, written) not in self._strangers:
            places = self._places(written, self.text)
            is_other = any(self.is_somebody_else(found, form, place) for place in places)
            self._strangers[found, written] = is_other
        return self._strangers[found, written]

    @cached_property
    def text(self) -> str:
        return "\n".join([self._post.text, *(comment.text for comment in self.comments)])

    def is_function_word(self, term: str) -> bool:
        # Names are often English in any thread.
        return any(term in function_terms(language) for language in self.languages) or (
            term in function_terms("en") and not self.usage.is_known_name(term)
        )

    def _judge(self, term: str) -> Wordiness:
        if self.is_function_word(term):
            return Wordiness.WORD
        if len(term) >= LONG and (form := self.form((term,))) and form.rule == "name":
            # An account's name stands in lower case too, which must not make it a word.
            is_compound = len(name_words(form.name)) > 1 or len(pieces_of(form.name)) > 1
            if is_compound or (form.any_case and not self.usage.is_frequent(term)):
                return Wordiness.NAME
        share = self.usage.as_word(term)
        if share < _ALSO_A_WORD:
            return Wordiness.NAME
        is_word = share >= _MOSTLY_A_WORD or self._has_capital_nouns
        return Wordiness.WORD if is_word else Wordiness.BOTH

    def _may_go_with(self, neighbour: Key, form: Form) -> bool:
        """Whether a word beside a name is a writer's too. Two full names do not mix."""
        other = self.thread.forms.get(neighbour)
        return other is not None and (
            other.name == form.name or " " not in other.name or " " not in form.name
        )

    def _places(self, word: str, text: str) -> list[Surroundings]:
        places: list[Surroundings] = []
        start = -1
        while len(places) < _PLACES and (start := text.find(word, start + 1)) >= 0:
            end = start + len(word)
            places.append(Surroundings(text, start, end, has_capital_nouns=self._has_capital_nouns))
        return places


def _is_acronym_in(part: Key, name: str) -> bool:
    """As KDE is in `KDE user`. French surnames are in capitals too, but longer."""
    return len(part[0]) <= ACRONYM and part[0].upper() in name_words(name) and not name.isupper()
