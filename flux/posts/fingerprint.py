"""What tells whether stored posts were extracted by the code that is installed now."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

import flux

# All that lies between a WARC record and a post. A test holds these to what extraction imports.
PACKAGES = (
    "detect", "extract", "flux.clean", "flux.posts", "flux.responses", "flux.store", "flux.text",
    "flux.warc",
)  # fmt: skip
LIBRARIES = (
    "babel", "courlan", "fastwarc", "frostwork", "icu4py", "idna", "lxml", "numpy", "protego",
    "py3langid", "regex", "rensa", "trafilatura", "warcio", "w3lib",
)  # fmt: skip


def fingerprint(*choices: str) -> str:
    """Changes with the user's `choices`, and with any upgrade that could extract otherwise."""
    return _digest(_of_the_code(), *choices)


@cache
def _of_the_code() -> str:
    return _digest(*map(version, LIBRARIES), *(path.read_text("utf-8") for path in _files()))


def _files() -> Iterator[Path]:
    application = Path(flux.__file__).parent
    folders = [application.parent.joinpath(*package.split(".")) for package in PACKAGES]
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.suffix in (".py", ".toml"):
            yield path


def _digest(*texts: str) -> str:
    return hashlib.blake2b("\0".join(texts).encode(), digest_size=8).hexdigest()
