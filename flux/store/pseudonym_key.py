"""The secret from which a corpus's pseudonyms are made, and the note that there has been one.

A new key would silently give every writer another pseudonym. So the state keeps the key's
fingerprint, from which the key cannot be had, and a key that has gone stops the export.
"""

import hashlib
import logging
import os
import secrets
from contextlib import suppress
from pathlib import Path

from flux.errors import CorpusError
from flux.files import atomic_write

log = logging.getLogger(__name__)

KEY_FILE = "pseudonym.key"
FINGERPRINT_FILE = "state/pseudonym.fingerprint"
_KEY_BYTES = 32


def read_key(folder: Path) -> bytes | None:
    """The key; None if the corpus never had one. Raises `CorpusError` if it is lost or damaged."""
    path, fingerprint = folder / KEY_FILE, folder / FINGERPRINT_FILE
    if not path.exists():
        if not fingerprint.exists():
            return None
        raise CorpusError(
            f"{path} is missing, and another key would give other pseudonyms. "
            f"Restore it, or delete {fingerprint} to get new ones."
        )
    return _parsed(folder)


def _parsed(folder: Path) -> bytes:
    path, fingerprint = folder / KEY_FILE, folder / FINGERPRINT_FILE
    with suppress(ValueError):
        if len(secret := bytes.fromhex(path.read_text(encoding="utf-8-sig"))) == _KEY_BYTES:
            return secret
    raise CorpusError(
        f"{path} is damaged. Restore it, or delete it and {fingerprint} to get new pseudonyms."
    )


def key_for_export(folder: Path) -> bytes:
    """The corpus's key, which is made on first use."""
    if read_key(folder) is None:
        _make_key(folder / KEY_FILE)
    note_key(folder)
    return _parsed(folder)


def note_key(folder: Path) -> None:
    """Keep the fingerprint of the key that is there, and say so if it has been another."""
    path = folder / FINGERPRINT_FILE
    with suppress(CorpusError, OSError):  # a damaged key is reported where it is needed
        if not (secret := read_key(folder)):
            return
        fingerprint = hashlib.sha256(secret).hexdigest().encode()
        if path.exists() and path.read_bytes() == fingerprint:
            return
        if path.exists():
            log.warning("%s is another key than before, and gives other pseudonyms.", KEY_FILE)
        with atomic_write(path) as stream:  # which a read-only corpus refuses
            stream.write(fingerprint)


def _make_key(path: Path) -> None:
    with suppress(FileExistsError), open(path, "xb", opener=_private) as stream:
        stream.write(f"{secrets.token_hex(_KEY_BYTES)}\n".encode())
        stream.flush()
        os.fsync(stream.fileno())
        log.info("Made the key %s. Back it up: another key gives other pseudonyms.", path)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
