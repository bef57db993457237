"""BagIt 1.0 (RFC 8493): a folder of files with their checksums."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from flux.export.destination import LITTER, checksum
from flux.store.deposit_note import PAYLOAD

_MANIFEST = "manifest-sha256.txt"


def seal_bag(folder: Path, about: Mapping[str, str]) -> None:
    """Add the tag files to a folder that holds `PAYLOAD`. They bear no date, so they repeat."""
    payload = _payload(folder)
    size = sum(path.stat().st_size for path in payload)
    tags = {
        "bag-info.txt": _labelled({**about, "Payload-Oxum": f"{size}.{len(payload)}"}),
        "bagit.txt": _labelled({"BagIt-Version": "1.0", "Tag-File-Character-Encoding": "UTF-8"}),
        _MANIFEST: _checksums(folder, payload),
    }
    for name, text in tags.items():
        (folder / name).write_bytes(text.encode())
    listed = _checksums(folder, (folder / name for name in tags))
    (folder / "tagmanifest-sha256.txt").write_bytes(listed.encode())


def changed_files(folder: Path) -> list[str]:
    """The files of a bag's payload that do not match its checksums, are new, or are missing."""
    if not (folder / _MANIFEST).is_file():
        return [_MANIFEST]
    listed = (folder / _MANIFEST).read_text("utf-8", "replace").splitlines()
    found = _checksums(folder, _payload(folder)).splitlines()
    return sorted({line.partition("  ")[2] for line in set(listed) ^ set(found)})


def _payload(folder: Path) -> list[Path]:
    files = (path for path in (folder / PAYLOAD).rglob("*") if path.is_file())
    return sorted((path for path in files if path.name not in LITTER), key=lambda path: path.parts)


def _labelled(values: Mapping[str, str]) -> str:
    return "".join(f"{label}: {' '.join(value.split())}\n" for label, value in values.items())


def _checksums(folder: Path, files: Iterable[Path]) -> str:
    return "".join(f"{checksum(path)}  {path.relative_to(folder).as_posix()}\n" for path in files)
