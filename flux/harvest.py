"""Runs a harvest: where it keeps its progress, what it reports, and the steps that need flux."""

import asyncio
import hashlib
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

from extract.decode import decode
from flux.errors import FluxError, UsageError
from flux.net.client import Client
from flux.net.failure import Failure, Reason
from flux.settings import Settings
from flux.warc.members import Cursor
from flux.warc.payload import decode_payload
from flux.warc.read import starts_archive
from flux.warc.records import BLANK_LINE, Damage, Record, parse_head, records
from seeds.batch import Batch, Harvester, Position
from seeds.collect import FOUND, Collection, Wishes
from seeds.errors import BadFile, BadQuery, SeedError, ServiceError
from seeds.spool import Spool

log = logging.getLogger(__name__)

_SPOOL_FORMAT = 1  # part of a spool's name; raise it when positions or keys change their meaning
_RESOLVED_AT_ONCE = 32
_RESOLVE_BATCH = 500
_MEDIA = ("image/", "audio/", "video/", "font/")
_BOOKKEEPING = ("warcinfo", "request")


@dataclass(frozen=True, slots=True, kw_only=True)
class Harvest:
    harvester: Harvester
    identity: tuple[object, ...] | None  # all that decides what it finds; None if it cannot resume
    wishes: Wishes = field(default_factory=Wishes)
    resolve: Settings | None = None  # how to follow redirects, if at all
    restart: bool = False

    def urls(self) -> Iterator[str]:
        """The whole result, also when resumed. A failure is raised after what came before it."""
        with ExitStack() as stack:
            spool = stack.enter_context(self._spool())
            stages = [Collection(self.harvester, spool, self.wishes)]
            if self.resolve:
                resolver = partial(_resolve, _started(stages[0].urls()), self.resolve)
                sample = spool.size, self.wishes.per_blog, self.wishes.limit
                targets = stack.enter_context(self._spool(*sample, self.resolve.allow_private))
                stages.append(Collection(resolver, targets, self.wishes))
            yield from stages[-1].urls()
            _report(stages, resumable=bool(spool.path and spool.position))

    @contextmanager
    def _spool(self, *stage: object) -> Iterator[Spool]:
        """The spool that an earlier run of this very harvest has left, or a new one."""
        cleaning = self.wishes.raw, self.wishes.seed, self.wishes.blocklist.digest
        identity = ascii((_SPOOL_FORMAT, self.identity, cleaning, stage))
        name = f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.sqlite"
        spool = Spool(spool_folder() / name if self.identity else None, restart=self.restart)
        if spool.position:
            log.info("resuming after %s URLs; --restart begins anew", f"{spool.counts[FOUND]:,}")
        keep = True
        try:
            yield spool
            keep = False
        except FluxError as error:
            keep = isinstance(error.__cause__, ServiceError)  # a damaged file will stay so
            raise
        finally:
            spool.close(keep=keep)


def spool_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "flux" / "harvest"


def _started(urls: Iterator[str]) -> Iterator[str]:
    """Run a collection up to its first URL, by when all of it is in its spool."""
    return chain(list(islice(urls, 1)), urls)


def _report(stages: list[Collection], *, resumable: bool) -> None:
    error = stages[0].error
    if isinstance(error, BadQuery):
        raise UsageError(f"{error}.") from error
    for stage, verb in zip(stages, ("found", "followed"), strict=False):
        if stage.counts or not error:
            log.info("URLs %s: %s", verb, _tally(stage.counts))
    if error and resumable and isinstance(error, ServiceError):
        advice = "The harvest is incomplete; run the same command again to resume"
        raise FluxError(f"{error}. {advice}.") from error
    if error:
        raise FluxError(f"{error}. The harvest is incomplete.") from error


def _tally(counts: Counter[str]) -> str:
    drops = {reason: count for reason, count in counts.items() if reason != FOUND}
    steps = drops | {"kept": counts[FOUND] - sum(drops.values())}
    return ", ".join([f"{counts[FOUND]:,}", *(f"{name}: {n:,}" for name, n in steps.items())])


@contextmanager
def as_usage_errors() -> Iterator[None]:
    """For reading what the user gave: patterns, dates, words and blocklists."""
    try:
        yield
    except SeedError as error:
        raise UsageError(f"{error}.") from error


def _resolve(urls: Iterator[str], settings: Settings, position: Position) -> Iterator[Batch]:
    """Where each URL leads. One that cannot be followed stays as it is."""
    done, unresolved = position.get("done", 0), Counter[str]()
    urls = islice(urls, done, None)
    with asyncio.Runner() as runner:
        client = runner.run(Client(settings).__aenter__())
        try:
            while batch := list(islice(urls, _RESOLVE_BATCH)):
                targets = runner.run(_targets(client, batch, unresolved))
                done += len(batch)
                yield Batch(targets, {"done": done})
        finally:
            runner.run(client.__aexit__())
            for reason, count in unresolved.items():
                log.warning("redirects not followed to their end (%s): %s", reason, f"{count:,}")


async def _targets(client: Client, urls: Iterable[str], unresolved: Counter[str]) -> list[str]:
    slots = asyncio.Semaphore(_RESOLVED_AT_ONCE)

    async def target(url: str) -> str:
        async with slots, client.session() as session:
            answer = await session.fetch(url, method="HEAD")
            if not isinstance(answer, Failure) and answer.status in (400, 403, 405, 501):
                answer = await session.fetch(answer.url)
        if not isinstance(answer, Failure):
            return answer.url
        unresolved[answer.reason] += 1
        # A shortener has done its part even if the blog is down; an archive may still have it.
        return url if answer.reason in (Reason.BAD_URL, Reason.PRIVATE_ADDRESS) else answer.url

    return await asyncio.gather(*map(target, urls))


def archive_texts(head: bytes, stream: IO[bytes]) -> Iterator[str] | None:
    """What a WARC or ARC file says: each record's URL, and its decoded content."""
    return _record_texts(stream) if starts_archive(head) else None


def _record_texts(stream: IO[bytes]) -> Iterator[str]:
    damage = 0
    for record in records(Cursor(stream.read)):
        damage += isinstance(record, Damage) or record.cut
        if isinstance(record, Record) and record.fields.get("warc-type") not in _BOOKKEEPING:
            yield f"<{record.fields.get('warc-target-uri', '').strip('<>')}>"
            yield _content(record)
    if damage:
        raise BadFile(f"damaged or cut short in {damage} of its records")


def _content(record: Record) -> str:
    if not (record.block.startswith(b"HTTP/") and (blank := BLANK_LINE.search(record.block))):
        return decode(record.block, record.fields.get("content-type", ""))
    head, body = record.block[: blank.end()], record.block[blank.end() :]
    try:
        fields = {name.lower(): value for name, value in parse_head(head)[1]}
    except ValueError:
        fields = {}
    content_type = fields.get("content-type", "")
    if content_type.lower().startswith(_MEDIA):
        return head.decode("latin-1")
    codings = fields.get("transfer-encoding", ""), fields.get("content-encoding", "")
    return head.decode("latin-1") + decode(decode_payload(body, *codings)[0], content_type)
