"""Seeds from the links of kept posts, for `--follow-links`."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from detect.address import split
from detect.urls import UrlKind, belongs_to, classify
from flux.engine import Engine
from flux.pipeline.intake import add_seeds
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore
from flux.store.shard import read_state
from flux.store.state import Seed
from seeds.typed_urls import BadUrl, parse_url

_SEEDS_PER_HOST = 3  # from each shard; more than one, since a host can hold several blogs


def follow_links(corpus: CorpusFolder, engine: Engine) -> int:
    """Add seeds for what blogs within the allowed rounds link to. Returns how many are new."""
    if not corpus.settings.follow_links:
        return 0
    found = list(engine.map(partial(_linked_seeds, corpus.path), corpus.post_shards()))
    return sum(add_seeds(corpus, seeds) for seeds in found)


def _linked_seeds(corpus_path: Path, shard: int) -> list[Seed]:
    """Seeds from the links in one shard's posts: a few for each host, in different folders."""
    corpus = CorpusFolder(corpus_path)
    with read_state(corpus, shard) as state:
        blogs = [blog for blog in state.blogs() if blog.depth < corpus.settings.follow_links]
    hosts: dict[str, dict[str, Seed]] = defaultdict(dict)
    with PostStore(corpus.posts_path(shard)) as store:
        for blog in sorted(blogs, key=lambda blog: blog.depth):
            for link in (link for post in store.posts(blog=blog.url) for link in post.links):
                address = split(link)
                folders = hosts[address.host]
                if len(folders) >= _SEEDS_PER_HOST:
                    continue
                url = _seed_url(link, blog.url)
                if url:
                    first_folder = address.segments[0] if address.segments else ""
                    folders.setdefault(first_folder, Seed(url, blog.depth + 1))
    return [seed for folders in hosts.values() for seed in folders.values()]


def _seed_url(link: str, blog: str) -> str | None:
    """The link as a seed; None if it cannot lead to another blog."""
    try:
        url = parse_url(link)
    except BadUrl:
        return None
    kind = classify(url, split(url).folder(0)).kind
    useless = kind in (UrlKind.MEDIA, UrlKind.ADMIN, UrlKind.TRAP) or belongs_to(url, blog)
    return None if useless else url
