"""The list of all that was removed, in a file of its own, so that it outlasts a lost state."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from detect.urls import blog_key
from flux.files import atomic_write
from flux.store.folder import CorpusFolder
from flux.store.shard import Shards, read_state
from flux.store.state import Blog, BlogState, State

REMOVALS = "removals.jsonl"


class Removal(NamedTuple):
    blog: str  # its base URL
    url: str  # the same for a whole blog; `extract.redact` reads the fragments of comments
    post_id: int | None = None

    def enter(self, state: State) -> None:
        """Note this removal in a shard's state, so that the next run carries it out."""
        if self.url == self.blog:
            blog = state.blog(self.blog) or Blog(url=self.blog)
            blog.state, blog.reason, blog.detail = BlogState.REMOVED, None, None
            state.save_blog(blog)
        state.add_removal(blog_key(self.blog), self.url, self.post_id)


def read_removals(corpus: CorpusFolder) -> set[Removal]:
    """The listed removals. A garbled line is passed over, since the state holds each once more."""
    path = corpus.path / REMOVALS
    removals = set()
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            removals.add(Removal(**json.loads(line)))
        except (ValueError, TypeError):
            continue
    return removals


def write_removals(corpus: CorpusFolder, removals: Iterable[Removal]) -> None:
    if lines := sorted({json.dumps(removal._asdict()) + "\n" for removal in removals}):
        with atomic_write(corpus.path / REMOVALS) as stream:
            stream.write("".join(lines).encode())


def removals_in_state(corpus: CorpusFolder, shards: Iterable[int]) -> set[Removal]:
    removals: set[Removal] = set()
    for shard in shards:
        with read_state(corpus, shard) as state:
            removals.update(Removal(*row) for row in state.all_removals())
    return removals


def list_removals(corpus: CorpusFolder) -> None:
    """Add to the list what the states hold."""
    write_removals(corpus, read_removals(corpus) | removals_in_state(corpus, corpus.state_shards()))


def enter_removals(corpus: CorpusFolder) -> None:
    """Add to the states what only the list holds, as after a kill or the loss of a state."""
    if listed := read_removals(corpus):
        with Shards(corpus) as shards:
            for removal in listed - removals_in_state(corpus, corpus.state_shards()):
                removal.enter(shards.of(removal.blog).state)
