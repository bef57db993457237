"""Opening a shard: for writing by the one process that owns it, or for reading."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Self

from flux.store import captures, state
from flux.store.database import connect
from flux.store.folder import CorpusFolder
from flux.store.lock import exclusive

SCHEMA = f"{state.SCHEMA}; {captures.SCHEMA}"
MOST_OPEN = 16  # shards in one process; each takes up to four file handles
_USES_A_CHECKPOINT = 10_000
_PATIENCE = 10  # seconds in which the workers of a killed run notice and end


class Shard:
    """Changes last once `checkpoint` has been called, or the block has ended without an error."""

    def __init__(self, corpus: CorpusFolder, number: int) -> None:
        self.number = number
        path = corpus.state_path(number)
        self.corpus = corpus
        with ExitStack() as stack:
            what = f"Shard {number} of {corpus.path}"
            stack.enter_context(exclusive(path.with_suffix(".lock"), what, patience=_PATIENCE))
            self._database = connect(path, SCHEMA)
            stack.callback(self._database.close)
            self._database.execute("PRAGMA cache_size = -256")  # KiB; many shards are open at once
            self._database.execute("PRAGMA cache_spill = OFF")  # which would lock out the status
            self.state = state.State(self._database)
            self.captures = captures.CaptureStore(self._database, corpus.path, f"warc/{number:03}")
            stack.enter_context(closing(self.captures))
            self._release = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with self._release:
            if error is None:
                self.checkpoint()

    def checkpoint(self) -> None:
        if self._database.in_transaction:
            self.captures.sync()
            self._database.commit()


class Shards:
    """Opens shards as URLs need them, and closes those that have long been idle."""

    def __init__(self, corpus: CorpusFolder) -> None:
        self._corpus = corpus
        self._open: OrderedDict[int, Shard] = OrderedDict()
        self._uses = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with ExitStack() as stack:
            for shard in self._open.values():
                stack.callback(shard.__exit__, error)

    def of(self, url: str) -> Shard:
        """The shard of a URL's host. The next call may close it."""
        number = self._corpus.shard_of(url)
        if number not in self._open:
            if len(self._open) >= MOST_OPEN:
                self._open.popitem(last=False)[1].__exit__(None)
            self._open[number] = Shard(self._corpus, number)
        self._open.move_to_end(number)
        self._uses += 1
        if self._uses % _USES_A_CHECKPOINT == 0:  # changes wait in memory until then
            for shard in self._open.values():
                shard.checkpoint()
        return self._open[number]


@contextmanager
def read_state(corpus: CorpusFolder, number: int) -> Iterator[state.State]:
    """A shard's state as of its last checkpoint, whoever owns the shard."""
    with closing(connect(corpus.state_path(number))) as database:
        yield state.State(database)


@contextmanager
def read_shard(
    corpus: CorpusFolder, number: int
) -> Iterator[tuple[state.State, captures.CaptureStore]]:
    """Like `read_state`, with the captures that were indexed by then."""
    with closing(connect(corpus.state_path(number))) as database:
        archive = captures.CaptureStore(database, corpus.path, f"warc/{number:03}", owned=False)
        yield state.State(database), archive
