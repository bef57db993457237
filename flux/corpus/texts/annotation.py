"""What a corpus is annotated with. It remembers that, so that later runs keep it up."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import tomli_w

from extract.toml_text import parse_toml
from flux.errors import CorpusError
from flux.files import atomic_write
from flux.text.taggers import tagger_versions

ANNOTATION = "annotation.toml"


@dataclass(frozen=True, slots=True)
class Annotation:
    models: dict[str, str]  # spaCy's, by language; simplemma takes the other languages
    versions: dict[str, str]

    @classmethod
    def installed(cls, models: Mapping[str, str]) -> Self:
        """What these models would give here and now. Raises `UsageError` if one is missing."""
        return cls(dict(models), tagger_versions(models))

    @classmethod
    def of(cls, folder: Path) -> Self | None:
        try:
            stored = parse_toml((folder / ANNOTATION).read_text("utf-8-sig"))
            return cls(dict(stored["models"]), dict(stored["versions"]))
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            remedy = "Delete it, and run flux annotate again."
            raise CorpusError(f"{folder / ANNOTATION} is damaged. {remedy}") from None

    def save(self, folder: Path) -> None:
        with atomic_write(folder / ANNOTATION) as stream:
            tomli_w.dump(asdict(self), stream)

    @property
    def attributes(self) -> tuple[str, ...]:
        return ("lemma", "pos") if self.models else ("lemma",)

    @property
    def key(self) -> str:
        """The same for annotations that give the same tags."""
        content = repr([sorted(self.models.items()), sorted(self.versions.items())])
        return hashlib.blake2b(content.encode(), digest_size=6).hexdigest()

    def require_taggers(self) -> None:
        """Tags of two versions must not be mixed."""
        if Annotation.installed(self.models) != self:
            used = ", ".join(f"{name} {number}" for name, number in self.versions.items())
            raise CorpusError(
                f"The corpus is annotated with {used}, but other versions are installed. "
                "Install those, or run flux annotate again."
            )
