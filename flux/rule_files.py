"""The user's own rule files."""

from collections.abc import Iterable
from pathlib import Path

from detect.limits import MAX_TOML, OverLimit
from extract.rules import RuleError, load_rules
from flux.errors import UsageError
from seeds.text_reader import TextReader


def read_toml_text(path: Path) -> str:
    """The text of a file that a person wrote, in whatever encoding the editor chose."""
    if not path.is_file():
        raise UsageError(f"{path} does not exist.")
    if path.stat().st_size > MAX_TOML:
        raise UsageError(f"{path} is too large for a recipe or rules: over {MAX_TOML >> 20} MiB.")
    with path.open("rb") as stream:
        try:
            return "".join(TextReader(str(path)).lines(stream))
        except OverLimit as error:
            raise UsageError(f"{path} {error}.") from None


def read_rules(paths: Iterable[str | Path]) -> list[str]:
    """The text of each file, once it is known to hold valid rules."""
    texts = []
    for path in map(Path, paths):
        texts.append(read_toml_text(path))
        try:
            load_rules(texts[-1:])
        except RuleError as error:
            raise UsageError(f"{path}: {error}") from None
    return texts
