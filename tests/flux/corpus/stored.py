"""Corpora made of given posts, without a crawl."""

from itertools import groupby

from detect.urls import blog_key
from flux import Corpus
from flux.corpus.current import collect_garbage, commit
from flux.corpus.decisions import Decision, write_decisions
from flux.corpus.publication import prepare_snapshot
from flux.engine import Engine
from flux.store.extraction_tables import forget_extraction
from flux.store.posts import PostStore
from flux.store.shard import Shard


def put(corpus, posts):
    """Make `posts` the posts of their blogs, where only the writer sees them."""
    for blog, of_blog in groupby(sorted(posts, key=lambda p: p.blog), lambda p: p.blog):
        shard = corpus.shard_of(blog)
        with Shard(corpus, shard), PostStore(corpus.posts_path(shard), write=True) as store:
            replace_blog(store, blog, of_blog)
    return corpus


def published(corpus):
    """Show readers what the corpus holds now. The snapshot lasts until the next one."""
    commit(snapshot := prepare_snapshot(Corpus(corpus), Engine()))
    collect_garbage(corpus)
    return snapshot


def store(corpus, posts):
    """Publish `posts`. Their attributes become the makers' own columns, as decisions make them."""
    posts = list(posts)
    columns = [
        Decision(
            time="2026-06-01T08:00:00Z",
            action="set",
            scope="post",
            target=post.id,
            url=post.url,
            blog=blog_key(post.blog),
            field=name,
            value=value,
        )
        for post in posts
        for name, value in post.attributes.items()
    ]
    if columns:
        write_decisions(corpus.path, columns)
    published(put(corpus, posts))
    return corpus


def replace_blog(store, blog, posts):
    """Make `posts` the blog's posts in an open `PostStore`, all or nothing."""
    with store.database:
        former = store.identifiers(blog)
        for post in posts:
            store.put(blog, post)
            former.discard(post.id)
        store.delete(former)
        forget_extraction(store.database, blog)
        store.set_stamp(blog, "")
