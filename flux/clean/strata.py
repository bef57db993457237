"""The groups of posts over which `--balance` spreads a sample."""

from collections.abc import Collection, Sequence
from sqlite3 import Row

from flux.clean.sampling import lot_of
from flux.corpus.curation import Curation
from flux.corpus.decisions import Decision
from flux.corpus.texts.facets import FACETS, facets
from flux.corpus.texts.text import text_of
from flux.errors import UsageError
from flux.options import hint
from flux.settings import Settings
from flux.store.posts import PostStore
from flux.text.keys import name_key


class Strata:
    """Tells the stratum of each of a shard's posts. Those without a value form one of their own."""

    def __init__(self, settings: Settings, store: PostStore, decisions: Sequence[Decision]) -> None:
        self._column, self._seed, self._store = settings.balance, settings.seed, store
        self._curation = Curation(decisions if self._column else (), store)

    def of(self, row: Row) -> str | None:
        """`row` is one of `PostStore.unselected`. Of several values, such as tags, one is drawn."""
        if not self._column:
            return None
        if self._column == "blog":  # this and the year need no record
            return str(row["blog"])
        if self._column == "year":
            return str(row["date"])[:4] if row["date"] else None
        post = self._store.extracted(row["id"])
        if post is None:
            raise self._store.garbled(row["id"])
        values = facets(text_of(self._curation.apply(post))).get(self._column, ())
        keys = map(name_key, values)
        return min(keys, key=lambda key: lot_of(f"{row['id']} {key}", self._seed), default=None)


def check_balance(settings: Settings, own_columns: Collection[str]) -> None:
    """Refuse a column that no post has, over which any sample would seem balanced."""
    if not settings.balance:
        return
    known = sorted({*FACETS, *own_columns})
    if settings.balance not in known:
        raise UsageError(
            f"--balance: there is no column {settings.balance!r}.{hint(settings.balance, known)}"
        )
    if settings.sample is None:
        raise UsageError("--balance needs --sample N. --reset balance takes it back.")
