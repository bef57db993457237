"""Selection: decides which posts a corpus keeps, by decisions, filters, duplicates and sampling.

Only the posts that a shard lists as `unselected` are looked at, and those that they affect.
Parallel tasks put them through the decisions and the filters. One process takes the survivors
into the corpus's candidates, and parallel tasks then store the verdicts that have changed.

A shard and the candidates hold the same random *token* while they are in step. After a kill or
the loss of a file the tokens differ, and all posts of that shard are selected again.
"""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from uuid import uuid4

from extract.model import Post
from flux.clean import candidates, minhash
from flux.clean.filters import Traits, check_filters, objection
from flux.clean.strata import Strata
from flux.corpus.curation import Curation, decisions_by_shard, has_noted
from flux.corpus.decisions import Decision
from flux.editions import edition
from flux.progress import Progress, silent
from flux.settings import Settings
from flux.store.database import connect, delete_database, is_corruption
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore, Sketch
from flux.text.words import DICTIONARIES

if TYPE_CHECKING:
    from flux.engine import Engine

# The code that makes sketches and verdicts.
_MODULES = (
    "extract.model", "flux.clean", "flux.corpus.curation", "flux.corpus.texts.facets",
    "flux.responses.reservations", "flux.responses.signals", "flux.text",
)  # fmt: skip
_LIBRARIES = ("babel", "icu4py", "regex")
# A change of any other setting selects all posts again.
_IRRELEVANT_SETTINGS = {
    "name", "creators", "corpus_version", "description", "corpus_licence", "delay", "shared_hosts",
    "timeout", "max_pause", "contact", "allow_private", "max_pages", "origins", "endpoint",
    "follow_links", "wpcom_api", "all_pages", "all_blogs",
}  # fmt: skip
_TOKEN = "selection token"  # the name of a note in a shard's posts


class _DueShard(NamedTuple):
    number: int
    path: Path
    decisions: Sequence[Decision]
    is_in_step: bool


def select(corpus: CorpusFolder, engine: "Engine", progress: Progress = silent) -> None:
    """Give every post of `corpus` the verdict that its decisions and settings call for."""
    check_filters(corpus.settings)
    if not corpus.post_shards():
        return
    try:
        _select(corpus, engine, progress)
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise
        delete_database(candidates.candidates_path(corpus.path))  # if a shard is at fault, in vain
        _select(corpus, engine, progress)


def sketch_posts(store: PostStore) -> None:
    """Sketch the changed posts ahead of selection, which then redoes only those with decisions."""
    _sketch_unselected(store, Curation((), store))


def _select(corpus: CorpusFolder, engine: "Engine", progress: Progress) -> None:
    settings, path = corpus.settings, candidates.candidates_path(corpus.path)
    relevant = (name for name in Settings.options() if name not in _IRRELEVANT_SETTINGS)
    method = edition((), values=[_edition(), *(repr(getattr(settings, n)) for n in relevant)])
    tokens = _read_tokens(path)
    if not all(token.startswith(method) for token in tokens.values()):
        delete_database(path)
        tokens = {}
    due, lost = _due_shards(corpus, tokens), tokens.keys() - set(corpus.post_shards())
    if not (due or lost):
        return
    for done, _ in enumerate(engine.map(partial(_filter_shard, settings), due), 1):
        progress("Filtering", done, len(due))

    token = f"{method} {uuid4().hex}"
    with closing(connect(path, candidates.SCHEMA)) as database, database:
        update = candidates.CandidateUpdate(database, settings)
        for number in lost:
            update.forget_absent(number, None)
            database.execute("DELETE FROM shards WHERE shard = ?", (number,))
        for done, shard in enumerate(due, 1):
            with PostStore(shard.path) as store:
                if shard.number in tokens and not shard.is_in_step:
                    update.forget_absent(shard.number, store)
                strata = Strata(settings, store, shard.decisions)
                update.take(shard.number, store, strata)
            progress("Comparing", done, len(due))
        changed = sorted({*update.decide(progress), *(shard.number for shard in due)})
        database.executemany("REPLACE INTO shards VALUES (?, ?)", ((n, token) for n in changed))

    items = [(number, corpus.posts_path(number)) for number in changed]
    for done, _ in enumerate(engine.map(partial(_write_verdicts, path, settings, token), items), 1):
        progress("Selecting", done, len(items))


def _edition() -> str:
    return edition(_MODULES, _LIBRARIES, [DICTIONARIES])


def _read_tokens(path: Path) -> dict[int, str]:
    if not path.exists():
        return {}
    with closing(connect(path, candidates.SCHEMA)) as database:
        return dict(database.execute("SELECT shard, token FROM shards"))


def _due_shards(corpus: CorpusFolder, tokens: dict[int, str]) -> list[_DueShard]:
    decisions, due = decisions_by_shard(corpus), []
    for number in corpus.post_shards():
        with PostStore(corpus.posts_path(number), write=True) as store:
            is_in_step = number in tokens and store.note(_TOKEN) == tokens[number]
            if not is_in_step or store.has_unselected() or not has_noted(store, decisions[number]):
                due.append(_DueShard(number, store.path, decisions[number], is_in_step))
    return due


def _filter_shard(settings: Settings, shard: _DueShard) -> None:
    """Put the shard's changed posts through the decisions and the filters."""
    compares = not (settings.keep_all or settings.keep_duplicates)
    with PostStore(shard.path, write=True) as store:
        if not shard.is_in_step:
            store.unselect_all()
        curation = Curation(shard.decisions, store)
        curation.note_changes()
        _sketch_unselected(store, curation)
        with store.database:
            for post in store.unselected():
                if post["blog"] is None:  # it was deleted
                    store.set_filtered(post["id"], is_candidate=False)
                    continue
                traits = post["traits"] and Traits(*json.loads(post["traits"]))
                ruling = curation.ruling(post["blog"], post["id"])
                flaw = post["flaw"] and (post["flaw"], post["flaw_detail"])
                reason = curation.reason_to_drop(
                    post["id"], ruling, flaw, traits and objection(traits, settings)
                )
                if reason:
                    store.set_filtered(post["id"], reason, is_candidate=False)
                    continue
                # A short post is kept for its comments, so it is no copy of other "Open thread"s.
                is_compared = compares and traits.words >= settings.min_words
                store.set_filtered(
                    post["id"], is_candidate=True, is_compared=is_compared, is_kept=bool(ruling)
                )


def _sketch_unselected(store: PostStore, curation: Curation) -> None:
    """Sketch each changed post as the decisions leave it, unless its sketch is up to date."""
    code = _edition()
    with store.database:
        for row in store.unselected():
            blog, identifier = row["blog"], row["id"]
            if blog is None:
                continue
            edits = curation.digest_of_edits(blog, identifier)
            is_needed = (
                not row["flaw"] or row["version"] or edits or curation.ruling(blog, identifier)
            )
            if is_needed and row["version"] != code + edits:
                if (post := store.extracted(identifier)) is None:
                    raise store.garbled(identifier)
                post = curation.apply(post) if edits else post
                store.put_sketch(identifier, code + edits, post.date, _sketch(post))
                store.commit_if_due()


def _sketch(post: Post) -> Sketch:
    text = post.text
    return Sketch(json.dumps(Traits.of(post)), minhash.digest(text), minhash.signature(text))


def _write_verdicts(path: Path, settings: Settings, token: str, shard: tuple[int, Path]) -> None:
    number, posts_path = shard
    with closing(connect(path)) as database, PostStore(posts_path, write=True) as store:
        store.set_verdicts(candidates.changed_verdicts(database, number, settings))
        store.mark_selected(_TOKEN, token)
