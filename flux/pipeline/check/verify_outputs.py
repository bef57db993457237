"""Holding a snapshot against its checksums, and the outputs against the snapshot."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from flux.corpus.snapshot import DERIVED, PUBLISHED, Snapshot, StoredFile
from flux.corpus.tei_files import ledger_path
from flux.corpus.tei_names import tei_path
from flux.errors import DamagedCorpus
from flux.pipeline.check.findings import Finding
from flux.report.totals import totals_path
from flux.search.index_files import index_faults
from flux.store.database import database_fault
from flux.version import FLUX_VERSION
from tei.validate import validate
from tei.write import to_tei

STRAY = "belongs to no kept post"
_OURS = re.compile(r".*-d[0-9a-f]{16}\.xml")


def verify_published(snapshot: Snapshot, shard: int) -> list[Finding]:
    files = list(snapshot.shards[shard])
    with suppress(DamagedCorpus), snapshot.catalogue(shard) as catalogue:
        query = "SELECT name || '.records', size, checksum FROM parts"
        files += [StoredFile(*row) for row in catalogue.execute(query)]
    return [
        _finding(snapshot, f"{PUBLISHED}/{file.name}", "does not match its checksum")
        for file in files
        if not file.is_whole(snapshot.root / PUBLISHED, thorough=True)
    ]


def verify_derived(snapshot: Snapshot, shard: int) -> Iterator[Finding]:
    """The caches of a shard's parts. None of them has to be there."""
    for part in snapshot.parts_of(shard):
        paths = [p for name in DERIVED for p in (snapshot.root / name).glob(f"{part.name}.*")]
        for path in (path for path in paths if not _is_readable(path)):
            yield Finding(f"{path.parent.name}/{path.name}", "is corrupt")


def verify_index(snapshot: Snapshot) -> Iterator[Finding]:
    """It must be there, though not before a run of this version has made it."""
    faults = index_faults(snapshot, must_exist=snapshot.flux == FLUX_VERSION)
    return (Finding(file, fault) for file, fault in faults)


def verify_tei(snapshot: Snapshot, shard: int) -> tuple[list[Finding], set[str]]:
    """The findings in a shard's TEI files, and the folders that hold those files."""
    findings, folders = [], set()
    for folder, posts in groupby(
        (post for part in snapshot.parts_of(shard) for post in snapshot.posts_in(part)),
        lambda post: str(PurePosixPath(tei_path(post)).parent),
    ):
        folders.add(folder)
        wanted = set()
        for post in posts:
            wanted.add(file := tei_path(post))
            if not (path := snapshot.path / file).is_file():
                findings.append(Finding(file, "is missing"))
            elif snapshot.flux != FLUX_VERSION:  # which may have written it otherwise
                findings += [Finding(file, "is invalid")] if validate(path.read_bytes()) else []
            elif path.read_bytes() != to_tei(post, publisher=snapshot.settings.name):
                findings.append(Finding(file, "differs from its post"))
        findings += [Finding(f, STRAY) for f in _tei_files(snapshot, folder) if f not in wanted]
    ledger = ledger_path(snapshot.path, shard)
    if (folders or ledger.exists()) and (fault := database_fault(ledger)):
        findings.append(Finding(f"posts/{ledger.name}", fault))
    return findings, folders


def corrupt_ledger(corpus: Path, shard: int) -> list[Finding]:
    """Where the TEI files cannot be verified, their ledger may be missing, but must be readable."""
    ledger = ledger_path(corpus, shard)
    fault = ledger.exists() and ledger.stat().st_size and database_fault(ledger)
    return [Finding(f"posts/{ledger.name}", fault)] if fault else []


def stray_folders(snapshot: Snapshot, wanted: set[str]) -> Iterator[Finding]:
    for folder in sorted({f"tei/{path.name}" for path in snapshot.path.glob("tei/*")} - wanted):
        yield from (Finding(file, STRAY) for file in _tei_files(snapshot, folder))


def verify_report(snapshot: Snapshot) -> Iterator[Finding]:
    totals = totals_path(snapshot.root)
    if totals.exists() and (fault := database_fault(totals)):
        yield Finding(f"cache/{totals.name}", fault)
    files = ["datasheet.md", "report/index.html", "report/totals.csv"]
    try:
        figures = json.loads((snapshot.path / "report/report.json").read_bytes())
        files += [f"report/{name}.csv" for name, rows in figures.items() if isinstance(rows, list)]
    except (FileNotFoundError, ValueError, AttributeError):
        yield _finding(snapshot, "report/report.json", "is garbled")
    for file in files:
        with suppress(FileNotFoundError, UnicodeError):
            text = (snapshot.path / file).read_text(encoding="utf-8").rstrip()
            if text and "\0" not in text and file.endswith(".html") == text.endswith("</html>"):
                continue
        yield _finding(snapshot, file, "is garbled or cut off")


def _finding(snapshot: Snapshot, file: str, fault: str) -> Finding:
    return Finding(file, fault if (snapshot.path / file).exists() else "is missing")


def _tei_files(snapshot: Snapshot, folder: str) -> list[str]:
    """The files in a folder of tei/ that flux has named. The user's own are left alone."""
    names = sorted(path.name for path in (snapshot.path / folder).glob("*.xml"))
    return [f"{folder}/{name}" for name in names if _OURS.fullmatch(name) and name[0] != "."]


def _is_readable(path: Path) -> bool:
    """The report's caches are databases, and all else are files of tables."""
    if path.suffix == ".report":
        return not database_fault(path)
    try:
        with ZipFile(path) as tables:
            return tables.testzip() is None
    except Exception:  # zipfile has a different one for each field that can be garbled
        return False
