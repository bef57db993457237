"""Lemmas by simplemma, and lemmas with parts of speech by spaCy, for tokens that are given."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any, NamedTuple

from flux.errors import UsageError
from flux.text.lemmas import has_lemmas, lemma
from flux.text.tokens import Sentence

NO_POS = "_"
_GET_A_MODEL = "Install one, as in: python -m spacy download de_core_news_sm"


class Tags(NamedTuple):
    """One value for each token of a text; None if its language has no tagger for that."""

    lemma: list[str] | None
    pos: list[str] | None

    def filled(self, sentences: list[Sentence]) -> tuple[list[str], list[str]]:
        """A token without a lemma stands for itself."""
        words = [word for sentence in sentences for word, _ in sentence]
        return self.lemma or words, self.pos or [NO_POS] * len(words)


def tag(sentences: list[Sentence], language: str | None, models: Mapping[str, str]) -> Tags:
    """By the language's spaCy model if `models` names one, and otherwise by simplemma."""
    if language and language in models:
        return _by_spacy(sentences, models[language])
    if not has_lemmas(language):
        return Tags(None, None)
    return Tags([lemma(word, language) for sentence in sentences for word, _ in sentence], None)


def installed_models() -> dict[str, str]:
    """A spaCy model for each language that has any. Raises `UsageError` if none has."""
    _spacy()  # which raises if spaCy itself is missing
    # spaCy's own list lacks a model that was installed while `flux serve` was running.
    names = sorted(entry_points(group="spacy_models").names, reverse=True)  # lg wins, then md
    if not (models := {name.partition("_")[0]: name for name in names}):
        raise UsageError(f"spaCy has no model. {_GET_A_MODEL}")
    return {"no" if code == "nb" else code: name for code, name in sorted(models.items())}


def tagger_versions(models: Mapping[str, str]) -> dict[str, str]:
    """What is installed of all that decides the tags. Raises `UsageError` if any is missing."""
    found = {"simplemma": version("simplemma")}
    for language, name in models.items():
        util = _spacy().util
        folder = util.get_package_path(name) if util.is_package(name) else Path(name)
        try:
            meta = util.get_model_meta(folder)
        except (OSError, ValueError):
            raise UsageError(f"spaCy has no model {name!r}. {_GET_A_MODEL}") from None
        found["spaCy"] = version("spacy")
        found[f"{meta['lang']}_{meta['name']} (for {language})"] = meta["version"]
    return found


def _by_spacy(sentences: list[Sentence], name: str) -> Tags:
    model, make = _model(name), _spacy().tokens.Doc
    documents = (make(model.vocab, *map(list, zip(*each, strict=True))) for each in sentences)
    tokens = [token for document in model.pipe(documents, batch_size=256) for token in document]
    # The German models give every punctuation mark the lemma "--".
    lemmas = [token.text if token.lemma_ in ("", "--") else token.lemma_ for token in tokens]
    return Tags(lemmas, [token.pos_ or NO_POS for token in tokens])


@cache
def _model(name: str) -> Any:
    return _spacy().load(name, exclude=["parser", "senter", "ner"])


def _spacy() -> Any:
    try:
        return import_module("spacy")
    except ImportError:
        raise UsageError("spaCy is not installed: pip install 'flux-corpus[spacy]'.") from None
