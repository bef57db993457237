"""The names of those who once wrote on a blog, kept as keyed hashes so that pseudonyms hide them.

When a writer's last text is removed, or deleted on the blog, other texts may still name that
writer. The name must not stay readable for this purpose, so only a hash of each of its words is
kept. An export recognises the words when it meets them in the blog's texts.
"""

import hashlib
import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from detect.urls import blog_key
from flux.corpus.snapshot import PUBLISHED, Snapshot
from flux.files import atomic_write, delete_file, read_file
from flux.store.database import connect_immutable
from flux.store.folder import CorpusFolder
from flux.store.removals import read_removals
from flux.text.names import name_terms, name_words, pieces_of

FORMER_WRITERS = "former_writers.jsonl"
_COPIES = (FORMER_WRITERS, f"state/{FORMER_WRITERS}")  # nothing else could bring a lost one back


@dataclass(frozen=True, slots=True, order=True)
class FormerWriter:
    """One line of the file."""

    blog: str  # its key
    secret: str  # the same for all of a blog, unless corpora were merged
    spellings: tuple[tuple[str, ...], ...]  # the hashes of the name's terms; then of its variants


def hashed(term: str, secret: str) -> str:
    return hashlib.blake2b(term.encode(), key=secret.encode(), digest_size=8).hexdigest()


def read_former_writers(folder: Path) -> set[FormerWriter]:
    """What the file and its copy hold together. A garbled line is passed over."""
    writers = set()
    for path in (folder / name for name in _COPIES):
        for line in read_file(path).splitlines() if path.exists() else ():
            try:
                blog, secret, spellings = json.loads(line)
                writers.add(FormerWriter(blog, secret, tuple(map(tuple, spellings))))
            except (ValueError, TypeError):
                continue
    return writers


def add_former_writers(corpus: CorpusFolder, new: Iterable[FormerWriter]) -> None:
    """Add writers, forget those of removed blogs, and restore a file that is lost or garbled."""
    removed = {blog_key(each.blog) for each in read_removals(corpus) if each.url == each.blog}
    writers = read_former_writers(corpus.path).union(new)
    rows = sorted((w.blog, w.secret, w.spellings) for w in writers if w.blog not in removed)
    content = "".join(f"{json.dumps(row)}\n" for row in rows).encode()
    for path in (corpus.path / name for name in _COPIES):
        if not content:
            delete_file(path)
        elif not path.exists() or read_file(path) != content:
            with atomic_write(path) as stream:
                stream.write(content)


def remember_former_writers(previous: Snapshot | None, snapshot: Snapshot) -> None:
    """Note the writers whom `previous` has and `snapshot` lacks, before `previous` is deleted."""
    blog_secrets: dict[str, str] = defaultdict(lambda: secrets.token_hex(16))
    for writer in sorted(read_former_writers(snapshot.path)):
        blog_secrets[writer.blog] = writer.secret
    gone = []
    for url, name in _departed(previous, snapshot) if previous else ():
        secret = blog_secrets[blog := blog_key(url)]
        spellings = (tuple(hashed(term, secret) for term in each) for each in _spellings(name))
        gone.append(FormerWriter(blog, secret, tuple(spellings)))
    add_former_writers(CorpusFolder(snapshot.path), gone)


def _departed(previous: Snapshot, snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """Only the writers of the parts that were replaced are looked up."""
    folder = snapshot.root / PUBLISHED
    for shard in previous.shards.keys() & snapshot.shards.keys():
        old, new = previous.shards[shard].catalogue, snapshot.shards[shard].catalogue
        if old == new or not old.is_whole(folder):
            continue
        staying = {part.name for part in snapshot.parts_of(shard)}
        replaced = [part.name for part in previous.parts_of(shard) if part.name not in staying]
        with (
            closing(connect_immutable(folder / old.name)) as before,
            closing(connect_immutable(folder / new.name)) as after,
        ):
            if not before.execute("SELECT 1 FROM sqlite_master WHERE name = 'writers'").fetchone():
                continue
            still_writes = "SELECT 1 FROM writers WHERE blog = ? AND name = ?"
            for part in replaced:
                for row in before.execute("SELECT blog, name FROM writers WHERE part = ?", (part,)):
                    if not after.execute(still_writes, row).fetchone():
                        yield row["blog"], row["name"]


def _spellings(name: str) -> list[tuple[str, ...]]:
    """The name; the name as one word, as in a handle; and the pieces of one like MoritzMeyer."""
    words = name_words(name)
    variants = ["".join(words), *(pieces_of(words[0]) if len(words) == 1 else ())]
    return list(dict.fromkeys(filter(None, map(name_terms, [" ".join(words), *variants]))))
