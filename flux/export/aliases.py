"""The further names of a thread's people, which their accounts do not give."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from extract.model import Comment, Post
from flux.export.addressing import (
    FORMULA,
    Surroundings,
    called,
    greeted,
    hailed,
    introduced,
    name_lines,
    signature,
    thanked,
)
from flux.export.people import People
from flux.export.roster import Form, key, without_doubles
from flux.export.transliteration import CYRILLIC_LANGUAGES

_TOPIC = 4  # uses for each greeting, from which a thread is rather about it, as about a firm
_WORD = re.compile(r"[^\W\d_]{3,30}")
_PET_ENDING = re.compile(r"(?<=....)(?:ie?|y|it[ao]|chen)$")
_ADVERB = re.compile(r"\w{5,}mente?")  # French and Spanish letters end in one: Amicalement


def add_aliases(people: People, post: Post) -> None:
    """Add to the thread's roster the names that its texts give, and other spellings of all."""
    if people.comments:
        Aliases(people, post).add()
    if not CYRILLIC_LANGUAGES.isdisjoint(people.languages):
        _add_transliterations(people)


def _add_transliterations(people: People) -> None:
    for word in sorted(filter(str.istitle, set(_WORD.findall(people.text)))):
        form = people.thread.transliterated_as(word) or people.blog.transliterated_as(word)
        if form and not people.form(key(word)) and people.is_name(word):
            people.thread.add(key(word), form._replace(rule="transliteration"))


class Aliases:
    def __init__(self, people: People, post: Post) -> None:
        self._people, self._post, self._thread = people, post, people.thread
        self._texts = [comment.text for comment in people.comments]
        self._joined_names = [("".join(key(name)), name) for name in self._thread.names]
        self._greeted = [list(greeted(text)) for text in self._texts]
        self._greetings = Counter(word for each in self._greeted for name in each for word in name)

    def add(self) -> None:
        comments = zip(self._people.comments, self._texts, self._greeted, strict=True)
        for comment, text, greeted_names in comments:
            for words in self._own_names(comment, text):
                self._add(words, comment.author, "signature")
            answered = self._people.answered(comment)
            for words in greeted_names:
                self._add(words, answered, "greeting")
            for word in self._called(comment, text):
                self._add([word], answered, "greeting")
            name = hailed(text)
            if name and not self._people.is_function_word(key(name)[0]):
                self._add_doubtful(name, answered or name)
        self._add_near_names()

    def _own_names(self, comment: Comment, text: str) -> Iterator[list[str]]:
        """The names with which a writer signs, or introduces themselves."""
        forms, people = self._thread.forms, self._people
        has_signed = any(len(line) < 80 and key(line) in forms for line in text.split("\n")[-3:-1])
        for words in name_lines(text):
            own = forms.get(first := key(words[0]))
            if own and own.name == comment.author and not people.is_subject_of_writer(first, own):
                has_signed = has_signed or f"{words[-1]}\n" in text
                yield words
        words = [] if has_signed else signature(text)  # what follows a name is a town or a blog
        if all(key(word) in forms or people.is_name(word) for word in words):
            yield [word for word in words if not _ADVERB.fullmatch(word)]
        last = text.rpartition("\n")[2].strip("-–—~_/. ")
        if last.isalpha() and _abbreviates(last, comment.author or ""):
            yield [last]
        for words, is_sure in introduced(text):
            own = forms.get(key(words[0]))
            if is_sure or (own and own.name == comment.author):
                yield [words[0], *takewhile(self._may_go_on_name, words[1:])]

    def _may_go_on_name(self, word: str) -> bool:
        people = self._people
        return bool(
            word.istitle() or people.form(key(word)) or people.usage.is_known_name(key(word)[0])
        )

    def _called(self, comment: Comment, text: str) -> Iterator[str]:
        """The names that no greeting precedes. Only a capital shows them, so more must agree."""
        people = self._people
        capital_tells = not people.voice(comment).has_capital_nouns
        for word in called(text):
            is_name = people.usage.is_known_name(key(word)[0]) or not text.startswith(word)
            if (capital_tells and (is_name or "-" in word)) or self._owner(word):
                yield word
        for before, word in thanked(text):
            is_object = people.is_function_word(key(before)[0]) or before.endswith("ing")
            is_name = capital_tells or (before.istitle() and people.is_name(word))
            if is_name and not is_object and word not in self._post.text:
                yield word

    def _add_near_names(self) -> None:
        people = self._people
        # Other spellings keep the first and last letter, and short names the first three.
        ends = {(name[0][0], name[0][-1]) for name in self._thread.forms}
        beginnings = {joined[:3] for joined, _ in self._joined_names}
        for word in sorted(set(_WORD.findall("\n".join(self._texts)))):
            term = word.lower() if word.isascii() else key(word)[0]
            form = self._misspelt(word, term) if (term[0], term[-1]) in ends else None
            if not form and term[:3] in beginnings:
                form = self._shortened(word)
            if form and not people.form((term,)) and people.is_name(word):
                self._thread.add((term,), form)

    def _misspelt(self, word: str, term: str) -> Form | None:
        """For a rare word that is nearly a name. In lower case, only doubled letters count."""
        form = None if self._people.usage.is_frequent(term) else self._thread.misspelt_as(term)
        if form and (
            word.istitle() or without_doubles(term) in map(without_doubles, key(form.name))
        ):
            return Form(form.name, "misspelling")
        return None

    def _shortened(self, word: str) -> Form | None:
        """For Nico where Nicolas writes, and Jenny where Jennifer does."""
        if not word.istitle():
            return None
        owner = self._owner(word) or self._owner(_PET_ENDING.sub("", word))
        if owner and word not in self._post.text:
            return Form(owner, "short name", is_doubtful=True)
        return None

    def _add(self, words: list[str], likely: str | None, rule: str) -> None:
        """The words of one name, up to the first that is none. `likely` is whose it may be."""
        people, forms = self._people, self._thread.forms
        for word in words:
            if FORMULA.fullmatch(word):
                continue
            if key(word) not in forms:
                owner = self._owner(word)
                if not people.is_name(word) and not (owner and owner == likely):
                    return
                if rule == "greeting" and not (owner or likely) and self._is_subject(word):
                    return
                is_topic = people.text.count(word) >= _TOPIC * max(1, self._greetings[word])
                is_doubtful = is_topic and not (owner or likely)
                elsewhere = people.blog.forms.get(key(word))
                name = owner or likely or (elsewhere.name if elsewhere else word)
                self._thread.add(key(word), Form(name, rule, is_doubtful=is_doubtful))
            form = forms[key(word)]
            if rule == "greeting" and form.rule == "part of a name" and " " in form.name:
                return  # their surname is known, so the next word begins the sentence
            likely = form.name

    def _add_doubtful(self, word: str, name: str) -> None:
        if key(word) not in self._thread.forms and not FORMULA.fullmatch(word):
            self._thread.add(key(word), Form(name, "greeting", is_doubtful=True))

    def _is_subject(self, word: str) -> bool:
        """Whether the title has `word` in a full name. Readers thank the star of a video, too."""
        title = self._post.title or ""
        if (start := title.find(f"{word} ")) < 0 or self._people.blog.forms.get(key(word)):
            return False
        surname = Surroundings(title, start, start + len(word)).name_after()
        return surname is not None and self._people.is_name(surname)

    def _owner(self, word: str) -> str | None:
        """The only one whose name begins so, as moritzmeyer does with Moritz."""
        beginning = "".join(key(word))
        owners = [name for joined, name in self._joined_names if joined.startswith(beginning)]
        return owners[0] if len(owners) == 1 and len(word) > 2 else None


def _abbreviates(word: str, name: str) -> bool:
    """Whether `word` is the beginning of `name`, or its initials."""
    short, terms = "".join(key(word)), [term for term in key(name) if term.isalnum()]
    initials = "".join(term[0] for term in terms)
    return len(short) > 1 and (short == initials or "".join(terms).startswith(short))
