"""What another corpus knows besides its captures: its removals, decisions, labels and visits."""

from contextlib import closing
from dataclasses import fields, replace

from flux.corpus.decisions import read_decisions, write_decisions
from flux.corpus.former_writers import add_former_writers, read_former_writers
from flux.corpus.publication import require_decisions
from flux.curate.merging import decisions_to_add, without_removed
from flux.pipeline.migration import migrated_copy
from flux.pipeline.moving_labels import add_labels_of
from flux.pipeline.old_comment_keys import names_old_comment
from flux.pipeline.old_formats import decisions_of
from flux.store.database import connect
from flux.store.folder import CorpusFolder
from flux.store.removals import list_removals, read_removals
from flux.store.shard import Shards
from flux.store.state import Blog, BlogState, State

# These speak of the other corpus's own visits, which this one cannot go on with.
_OF_ITS_VISITS = {
    "since", "updating", "first_visit", "last_visit", "changes", "cost", "last_full_check", "judged"
}  # fmt: skip


def add_blogs_of(corpus: CorpusFolder, other: CorpusFolder) -> None:
    """To be called before the other's archives are read, so that its removals hold for them."""
    require_decisions(other)
    # Read by name, since the other corpus may be of an older format.
    wanted = {field.name for field in fields(Blog)} - _OF_ITS_VISITS
    with Shards(corpus) as shards:
        for number in other.state_shards():
            with closing(connect(other.state_path(number))) as database:
                for row in database.execute("SELECT * FROM blogs").fetchall():
                    blog = Blog(**{name: v for name, v in dict(row).items() if name in wanted})
                    _add_blog(shards.of(blog.url).state, blog, State(database).removals(blog.key))
    list_removals(corpus)
    _add_decisions(corpus, other)
    add_labels_of(corpus, other)
    add_former_writers(corpus, read_former_writers(other.path))


def _add_decisions(corpus: CorpusFolder, other: CorpusFolder) -> None:
    own = read_decisions(corpus.path)
    theirs = decisions_of(other)
    # Only a migration can find those comments again.
    if other.needs_migration() and any(map(names_old_comment, theirs)):
        theirs = read_decisions(migrated_copy(other.path))
    merged = own + decisions_to_add(own, theirs)
    staying = without_removed(merged, read_removals(corpus))
    if staying != own:
        write_decisions(corpus.path, staying)


def _add_blog(state: State, blog: Blog, removals: dict[str, int | None]) -> None:
    if blog.state == BlogState.WAITING:
        detail = "the corpus that it comes from had not finished it"
        blog = replace(blog, state=BlogState.DONE, reason="incomplete", detail=detail)
    if not (own := state.blog(blog.url)):
        state.save_blog(blog)
    elif blog.state == BlogState.REMOVED:
        state.save_blog(replace(own, state=blog.state, reason=None, detail=None))
    for url in removals.keys() - state.removals(blog.key).keys():
        state.add_removal(blog.key, url, removals[url])
