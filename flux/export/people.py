"""The people whom the texts of a thread may name: its own, and the other writers of its blog."""

import re
from collections import Counter
from enum import IntEnum
from functools import cached_property

import regex

from extract.model import Comment, Post
from flux.export.addressing import FORMULA, Surroundings, called, greeted, signature
from flux.export.roster import Form, Key, Roster, key, without_doubles
from flux.export.vocabulary import CAPITALISED_NOUNS, Usage, function_terms
from flux.text.names import name_words, pieces_of

LONG = 8  # letters, from which an account's name is hardly a rare word by chance
_TOPIC = 4  # uses for each greeting, from which a thread is rather about it, as about a firm
_ALSO_A_WORD, _MOSTLY_A_WORD = 0.3, 0.85  # shares of its uses
_PLACES = 50  # of a word in a thread, at which a stranger's name is looked for
# People do write under these names, but a text that has one hardly ever means such a writer.
_REVERED = frozenset(map(key, [
    "God", "Gott", "Dieu", "Dios", "Deus", "Dio", "Бог", "Allah", "Jesus", "Gesù", "Иисус",
    "Christ", "Cristo", "Buddha",
]))  # fmt: skip
_LONG_WORD = re.compile(r"[^\W\d_]{5,30}")
_LAST_WORDS = regex.compile(r"(?:^|\W)(\p{Lu}\p{Ll}++) (\p{Lu}\p{Ll}++)\W*$")


class Wordiness(IntEnum):
    NAME = 0
    BOTH = 1  # as Rose
    WORD = 2  # as Kitchen, or Will


class People:
    def __init__(self, post: Post, blog: Roster, usage: Usage) -> None:
        self._post, self._usage = post, usage
        # The author of a pingback is the title of a page.
        self._comments = [comment for comment in post.comments if comment.type != "pingback"]
        self._bloggers = post.authors or (post.author,)
        self._authors = {comment.id: comment.author for comment in self._comments if comment.id}
        self._wordiness: dict[str, Wordiness] = {}
        self._strangers: dict[tuple[Key, str], bool] = {}
        self.languages = {post.language or "en", *filter(None, (c.language for c in post.comments))}
        self.has_capital_nouns = not self.languages.isdisjoint(CAPITALISED_NOUNS)
        self.blog = blog
        self.thread = Roster(filter(None, {*self._bloggers, *(c.author for c in self._comments)}))
        texts = [comment.text for comment in self._comments]
        greetings = [list(greeted(text)) for text in texts]
        self._greetings = Counter(word for each in greetings for words in each for word in words)
        for comment, text, greeted_words in zip(self._comments, texts, greetings, strict=True):
            self._add_aliases(comment, text, greeted_words)
        self._add_misspellings(texts)

    def form(self, name: Key) -> Form | None:
        """Whose name this is. Somebody in the thread comes before the other writers."""
        return self.thread.forms.get(name) or self.blog.forms.get(name)

    def partners(self, comment: Comment) -> set[str]:
        """The writer of a comment, and those whom it answers."""
        answered = {
            self._authors.get(number or 0) for number in (comment.parent, comment.addressee)
        }
        return set(filter(None, {comment.author, *answered}))

    def wordiness(self, term: str) -> Wordiness:
        if term not in self._wordiness:
            self._wordiness[term] = self._judge(term)
        return self._wordiness[term]

    def is_mere_word(self, name: Key) -> bool:
        """Whether this is a common word, and nobody's name in this thread."""
        is_absent = len(name) == 1 and name not in self.thread.forms
        return is_absent and self.wordiness(name[0]) is Wordiness.WORD

    def is_topic(self, found: Key, form: Form) -> bool:
        """Whether the word is rather what the blog is about, so that it needs a telling place."""
        if found in _REVERED:
            return True
        if form.may_be_topic and form.name not in self._bloggers:
            return self._usage.is_frequent(found[0])
        return form.is_doubtful

    def is_somebody_else(self, found: Key, form: Form, place: Surroundings) -> bool:
        """Whether a writer's name is a part of another's, as Paul is of Paul Klee."""
        if form.name in self._bloggers:
            return False
        is_absent = found not in self.thread.forms
        before, after = place.name_before(), place.name_after()
        # A capital tells nothing at the start of a sentence, or in German.
        neighbours = (
            (before, not (self.has_capital_nouns or place.name_before_begins_sentence())),
            (after, not self.has_capital_nouns),
        )
        # The rest of their own name may be declined or misspelt.
        beginnings = {part[:3] for part in key(form.name) if part not in found}
        return any(
            key(word) not in self.thread.forms
            and (term := key(word)[0])[:3] not in beginnings
            and (
                not self._is_function_word(term) or (is_absent and capital_tells and len(term) > 2)
            )
            and (capital_tells or self._usage.is_known_name(term))
            for word, capital_tells in neighbours
            if word
        )

    def names_stranger(self, found: Key, form: Form, written: str) -> bool:
        """Whether the thread has this word in a stranger's full name, as Klee in Paul Klee."""
        if (found, written) not in self._strangers:
            text, start = self._text, -1
            places: list[Surroundings] = []
            while len(places) < _PLACES and (start := text.find(written, start + 1)) >= 0:
                places.append(Surroundings(text, start, start + len(written)))
            is_other = any(self.is_somebody_else(found, form, place) for place in places)
            self._strangers[found, written] = is_other
        return self._strangers[found, written]

    @cached_property
    def _text(self) -> str:
        return "\n".join([self._post.text, *(comment.text for comment in self._comments)])

    def _is_function_word(self, term: str) -> bool:
        # Names are often English in any thread.
        return any(term in function_terms(language) for language in self.languages) or (
            term in function_terms("en") and not self._usage.is_known_name(term)
        )

    def _judge(self, term: str) -> Wordiness:
        if self._is_function_word(term):
            return Wordiness.WORD
        if len(term) >= LONG and (form := self.form((term,))) and form.rule == "name":
            # An account's name stands in lower case too, which must not make it a word.
            is_compound = len(name_words(form.name)) > 1 or len(pieces_of(form.name)) > 1
            if is_compound or (form.any_case and not self._usage.is_frequent(term)):
                return Wordiness.NAME
        share = self._usage.as_word(term)
        if share < _ALSO_A_WORD:
            return Wordiness.NAME
        is_word = share >= _MOSTLY_A_WORD or self.has_capital_nouns
        return Wordiness.WORD if is_word else Wordiness.BOTH

    def _is_name(self, word: str) -> bool:
        return all(self.wordiness(term) is Wordiness.NAME for term in key(word) if term.isalnum())

    def _add_aliases(self, comment: Comment, text: str, greetings: list[list[str]]) -> None:
        """The names that people sign with and are greeted by, where their accounts have others."""
        forms, answered = self.thread.forms, self._authors.get(comment.parent or 0)
        for words in greetings:
            self._add_alias(words, answered, "greeting")
        has_signed = any(len(line) < 80 and key(line) in forms for line in text.split("\n")[-3:-1])
        words = [] if has_signed else signature(text)  # what follows a name is a town or a blog
        if not words and (last := _LAST_WORDS.search(text[-80:])):
            own = forms.get(key(last[1]))
            words = list(last.groups()) if own and own.name == comment.author else []
        if all(key(word) in forms or self._is_name(word) for word in words):
            self._add_alias(words, comment.author, "signature")
        for word in called(text):
            is_name = self._usage.is_known_name(key(word)[0]) or not text.startswith(word)
            if (is_name and not self.has_capital_nouns) or self._owner(word):
                self._add_alias([word], answered, "greeting")

    def _add_misspellings(self, texts: list[str]) -> None:
        """Rare words that are nearly a name. In lower case, only doubled letters count."""
        initials = {name[0][0] for name in self.thread.forms}
        for word in sorted(set(_LONG_WORD.findall("\n".join(texts)))):
            term = word.lower() if word.isascii() else key(word)[0]
            if term[0] not in initials or self._usage.is_frequent(term) or self.form((term,)):
                continue
            form = self.thread.misspelt_as(term)
            if not form or not self._is_name(word):
                continue
            if word.istitle() or without_doubles(term) in map(without_doubles, key(form.name)):
                self.thread.add((term,), Form(form.name, "misspelling"))

    def _add_alias(self, words: list[str], likely: str | None, rule: str) -> None:
        for word in words:
            if FORMULA.fullmatch(word):
                continue
            if key(word) not in self.thread.forms:
                owner = self._owner(word)
                if not self._is_name(word) and not (owner and owner == likely):
                    return
                if rule == "greeting" and not (owner or likely) and self._is_subject(word):
                    return
                is_topic = self._text.count(word) >= _TOPIC * max(1, self._greetings[word])
                is_doubtful = is_topic and not (owner or likely)
                elsewhere = self.blog.forms.get(key(word))
                name = owner or likely or (elsewhere.name if elsewhere else word)
                self.thread.add(key(word), Form(name, rule, is_doubtful=is_doubtful))
            likely = self.thread.forms[key(word)].name

    def _is_subject(self, word: str) -> bool:
        """Whether the title has `word` in a full name. Readers thank the star of a video, too."""
        title = self._post.title or ""
        if (start := title.find(f"{word} ")) < 0 or self.blog.forms.get(key(word)):
            return False
        surname = Surroundings(title, start, start + len(word)).name_after()
        return surname is not None and self._is_name(surname)

    def _owner(self, word: str) -> str | None:
        """The only one whose name begins so, as moritzmeyer does with Moritz."""
        beginning = "".join(key(word))
        owners = [name for name in self.thread.names if "".join(key(name)).startswith(beginning)]
        return owners[0] if len(owners) == 1 and len(word) > 2 else None
