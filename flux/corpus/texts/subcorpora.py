"""Named selections. Each is a small TOML file of filters, so it follows the corpus as it grows."""

import os
from dataclasses import replace
from pathlib import Path

import regex
import tomli_w

from extract.toml_text import parse_toml
from flux.corpus.texts.selection import Selection, needs_query
from flux.errors import UsageError
from flux.files import atomic_write, delete_file, is_device_name
from flux.options import hint
from flux.rule_files import read_toml_text
from flux.store.folder import CorpusFolder

SUBCORPORA = "subcorpora"


def define_subcorpus(
    corpus: CorpusFolder | str | os.PathLike[str], name: str, selection: Selection
) -> None:
    """Save `selection` under a name, which replaces any subcorpus of that name."""
    if not regex.fullmatch(r"\w[\w.\-]{0,59}", name):  # whose \w has vowel signs and accents
        raise UsageError(f"{name!r} cannot name a subcorpus. Use letters, digits and hyphens.")
    if is_device_name(name):
        raise UsageError(f"{name!r} cannot name a subcorpus, because Windows reserves that name.")
    folder = CorpusFolder(corpus).require_changeable().path
    names = _files(folder)
    for other in names:  # on Windows and macOS, the two would be one file
        if name not in names and other.lower() == name.lower():
            raise UsageError(f"{name!r} differs only in case from the subcorpus {other!r}.")
    selection = with_subcorpus_filters(selection, folder)
    for condition in selection.conditions:
        if condition.is_on_labels:
            raise needs_query(condition.facet)
    values = selection.as_values()
    with atomic_write(folder / SUBCORPORA / f"{name}.toml") as stream:
        stream.write(b"# The filters of a subcorpus. Without any, it is the whole corpus.\n")
        tomli_w.dump(values, stream)


def delete_subcorpus(corpus: CorpusFolder | str | os.PathLike[str], name: str) -> None:
    """Forget a name. The texts stay."""
    delete_file(_file(CorpusFolder(corpus).require_changeable().path, name))


def list_subcorpora(corpus: CorpusFolder | str | os.PathLike[str]) -> dict[str, Selection]:
    """Each name with its filters."""
    return {name: _read(path) for name, path in _files(CorpusFolder(corpus).path).items()}


def with_subcorpus_filters(selection: Selection, folder: Path) -> Selection:
    """`selection` with the filters of its subcorpus in the place of the name."""
    if (inner := selection.subcorpus) is None:
        return selection
    inner = (
        _read(_file(folder, inner))
        if isinstance(inner, str)
        else with_subcorpus_filters(inner, folder)
    )
    return replace(selection, subcorpus=inner)


def _files(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted((folder / SUBCORPORA).glob("[!.]*.toml"))}


def _file(folder: Path, name: str) -> Path:
    if name not in (files := _files(folder)):
        advice = hint(name, files) if files else " Make one with flux subcorpus."
        raise UsageError(f"There is no subcorpus {name!r}.{advice}")
    return files[name]


def _read(path: Path) -> Selection:
    if not (text := read_toml_text(path)).strip():
        raise UsageError(f"{path} is empty. Define the subcorpus again, or delete the file.")
    try:
        inner: Selection | str | None = (selection := Selection.from_values(parse_toml(text)))
    except (ValueError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None
    while isinstance(inner, Selection):
        inner = inner.subcorpus
    if inner is not None:  # names could go round in a circle
        raise UsageError(f"{path}: write the filters of {inner!r} here, in the place of its name.")
    return selection
