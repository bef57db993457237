"""A whole build in one TOML file: sources, settings and exports."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from extract.toml_text import parse_toml
from flux.corpus.texts.selection import Selection
from flux.errors import UsageError
from flux.export.formats import FORMATS, export_corpus
from flux.inputs.sources import looks_like_a_file
from flux.options import coerce, hint
from flux.progress import Progress, silent
from flux.rule_files import read_toml_text
from flux.settings import Settings
from flux.store.folder import CorpusFolder

_TEXTS = tuple[str, ...]
_ALIASES = {"exports": "export"}
_OWN_KEYS = {"sources": _TEXTS, "output": str, "shards": int, "reset": _TEXTS}
_EXPORT_FILES = ("output", "keep_words", "hide_words", "replacements")
_EXPORT_KEYS = {
    "format": str, "split_comments": bool, "dropped": bool, "pseudonymise": bool,
    "raw_cells": bool, "tokeniser": str, "encoding": str, **dict.fromkeys(_EXPORT_FILES, str),
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Recipe:
    """Paths in the file count from its own folder; here they are ready to use."""

    sources: tuple[str, ...]
    output: Path | None
    shards: int | None
    settings: Settings  # made with just the keys that the file has
    reset: tuple[str, ...]
    exports: tuple[dict[str, Any], ...]

    def write_exports(self, corpus: CorpusFolder, progress: Progress = silent) -> None:
        for options in self.exports:
            export_corpus(corpus, **options, progress=progress)


def read_recipe(path: str | os.PathLike[str]) -> Recipe:
    """Raises `UsageError`, with a suggestion for a mistyped key."""
    path = Path(path)
    text = read_toml_text(path)
    try:
        return _recipe(parse_toml(text), path.parent)
    except (ValueError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None


def _recipe(document: dict[str, Any], folder: Path) -> Recipe:
    values = _known(document, [*_OWN_KEYS, *Settings.spellings(), *_ALIASES, "export"])
    own = {
        key: coerce(key, values.pop(key), kind) for key, kind in _OWN_KEYS.items() if key in values
    }
    exports = values.pop("export", [])
    if "rules" in values:
        values["rules"] = [folder / name for name in coerce("rules", values["rules"], _TEXTS)]
    if not own.get("sources"):
        raise UsageError('it has no sources. Add a line such as sources = ["blogs.txt"].')
    return Recipe(
        sources=tuple(
            str(folder / name) if looks_like_a_file(name) else name for name in own["sources"]
        ),
        output=folder / own["output"] if "output" in own else None,
        shards=own.get("shards"),
        settings=Settings.from_values(values),
        reset=own.get("reset", ()),
        exports=tuple(
            _export(e, folder) for e in (exports if isinstance(exports, list) else [exports])
        ),
    )


def _export(table: object, folder: Path) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UsageError("each export must be an [[export]] table with a format and an output.")
    values = _known(table, [*_EXPORT_KEYS, *Selection.spellings()])
    selecting = {key: values.pop(key) for key in Selection.spellings() if key in values}
    options = {key: coerce(key, value, _EXPORT_KEYS[key]) for key, value in values.items()}
    if not options.keys() >= {"format", "output"}:
        raise UsageError("each [[export]] needs a format and an output.")
    if options["format"] not in FORMATS:
        raise UsageError(
            f"there is no format {options['format']!r}.{hint(options['format'], FORMATS)}"
        )
    files = {key: folder / options[key] for key in _EXPORT_FILES if key in options}
    return options | files | {"selection": Selection.from_values(selecting)}


def _known(table: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    """The table with its keys as Python spells them; options' hyphens are as good."""
    values = {}
    for written, value in table.items():
        if (key := written.replace("-", "_")) not in keys:
            raise UsageError(f"there is no key {written[:60]!r} here.{hint(key, keys)}")
        values[_ALIASES.get(key, key)] = value
    return values
