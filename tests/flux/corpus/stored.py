"""Corpora made of given posts, without a crawl."""

from itertools import groupby

from flux import Corpus
from flux.corpus.publication import collect_garbage, commit, prepare_snapshot
from flux.engine import Engine
from flux.store.posts import PostStore
from flux.store.shard import Shard


def put(corpus, posts):
    """Make `posts` the posts of their blogs, where only the writer sees them."""
    for blog, of_blog in groupby(sorted(posts, key=lambda p: p.blog), lambda p: p.blog):
        shard = corpus.shard_of(blog)
        with Shard(corpus, shard), PostStore(corpus.posts_path(shard), write=True) as store:
            store.replace_blog(blog, of_blog)
    return corpus


def published(corpus):
    """Show readers what the corpus holds now. The snapshot lasts until the next one."""
    commit(snapshot := prepare_snapshot(Corpus(corpus), Engine()))
    collect_garbage(corpus)
    return snapshot


def store(corpus, posts):
    published(put(corpus, posts))
    return corpus
