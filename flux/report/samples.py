"""A seeded sample of posts to read: of the kept ones, and for each reason to drop one."""

from collections import defaultdict
from collections.abc import Iterator

from detect.urls import blog_key
from extract.model import Drop, Post
from flux.corpus.catalogue import short_hash
from flux.corpus.decisions import in_force, read_decisions
from flux.corpus.snapshot import Snapshot
from flux.corpus.withdrawn_posts import withdrawal_of
from flux.settings import Settings

KEPT = "kept"
COLUMNS = ("outcome", "url", "title", "date", "language", "detail", "duplicate_of", "excerpt")

_SIZE = 10  # posts for each outcome
_EXCERPT = 600  # characters

_Lot = tuple[bool, int, str, int]  # whether it lies before the start, the lot, an id and its shard


def _draw(snapshot: Snapshot, seed: int) -> dict[str, list[_Lot]]:
    """For each outcome, the posts whose lots follow a point that the seed chooses, in a circle.

    So neither order nor sharding changes the sample, and no other post is looked at.
    """
    start = short_hash(f"report {seed}")
    lots = defaultdict(list)
    for shard in snapshot.shards:
        with snapshot.catalogue(shard) as catalogue:
            for verdict in (None, *(drop.value for drop in Drop)):
                for side in (">=", "<"):
                    query = f"""SELECT lot, id FROM posts WHERE verdict IS ? AND lot {side} ?
                        ORDER BY lot LIMIT {_SIZE}"""
                    for lot, identifier in catalogue.execute(query, (verdict, start)):
                        lots[verdict or KEPT].append((lot < start, lot, identifier, shard))
    return {outcome: sorted(drawn)[:_SIZE] for outcome, drawn in lots.items()}


def sample_rows(snapshot: Snapshot, seed: int) -> Iterator[tuple[str | None, ...]]:
    lots = _draw(snapshot, seed)
    decisions = in_force(read_decisions(snapshot.path))
    excluded = {each.target for each in decisions if each.action == "exclude"}
    for outcome in sorted(lots, key=lambda outcome: (outcome != KEPT, outcome)):
        for *_, identifier, shard in lots[outcome]:
            [post] = snapshot.get_many([identifier], shard)
            original = snapshot.get(post.duplicate_of) if post.duplicate_of else None
            is_withheld = post.drop and _is_withdrawn(post, snapshot.settings, excluded)
            title, excerpt = (None, None) if is_withheld else (post.title, _excerpt(post))
            yield (
                *(outcome, post.url, title, post.date, post.language, post.drop_detail),
                *(original.url if original else None, excerpt),
            )


def _is_withdrawn(post: Post, settings: Settings, excluded: set[str]) -> bool:
    """A post is counted under one reason, which can hide that it is withdrawn as well."""
    is_excluded = post.drop == Drop.EXCLUDED or blog_key(post.blog or "") in excluded
    return is_excluded or bool(withdrawal_of(post, settings))


def _excerpt(post: Post) -> str:
    text = " ".join(post.text.split())
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT].rstrip()}…"
