"""A URL or an id names the same thing for `flux remove` and for `flux curate`."""

from dataclasses import replace

import pytest

from flux import UsageError
from flux.corpus.reading import open_snapshot
from flux.curate.deciding import DecisionBatch
from flux.pipeline.removal_targets import RemovalFinder
from flux.store.removals import Removal, write_removals
from flux.store.shard import Shards
from flux.store.state import Blog
from tests.flux.export.corpora import MORNING, RIVER, corpus_of, post

INNER = f"{RIVER}anna/"
POST, COMMENT = ("post", MORNING.url), ("comment", f"{MORNING.url}#comment-7")
NOT_UNDERSTOOD, UNKNOWN = "does not understand", "neither a blog's base URL nor a post"
NAMES = {
    RIVER: ("blog", RIVER),
    " http://www.fluss.example ": ("blog", RIVER),
    "fluss.example/anna": ("blog", INNER),
    MORNING.id: POST,
    MORNING.url: POST,
    f"{RIVER}p1?utm_source=feed": POST,
    f"{RIVER}?p=1": POST,
    f"{RIVER}canonical/": POST,
    f"{INNER}?p=2": ("post", f"{INNER}p2/"),
    f"{MORNING.id}_c7": COMMENT,
    f"{MORNING.url}#comment-7": COMMENT,
    f"{MORNING.url}#div-comment-7": COMMENT,
    f"{MORNING.url}comment-page-1/#comment-7": COMMENT,
    f"{RIVER}?p=1#comment-7": COMMENT,
    f"{RIVER}#post-1": NOT_UNDERSTOOD,
    f"{RIVER}#!/p1": NOT_UNDERSTOOD,
    f"{MORNING.url}#comments": NOT_UNDERSTOOD,
    f"{MORNING.url}#respond": NOT_UNDERSTOOD,
    f"{MORNING.url}#comment-7x": NOT_UNDERSTOOD,
    f"{MORNING.url}#comment-70": "no such comment",
    f"{MORNING.id}_c70": "no such comment",
    f"{RIVER}#comment-7": UNKNOWN,
    f"{RIVER}?p=2": UNKNOWN,
    f"{RIVER}?cat=1": UNKNOWN,
    f"{RIVER}page/2/": UNKNOWN,
    f"{MORNING.url}comment-page-1/": UNKNOWN,
    "d00000000000000ff": UNKNOWN,
    "": "neither a URL nor the id",
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    posts = [replace(MORNING, canonical_url=f"{RIVER}canonical/"), post(2, "x", blog=INNER)]
    corpus = corpus_of(tmp_path_factory.mktemp("corpus"), posts)
    with Shards(corpus) as shards:
        for blog in (RIVER, INNER):
            shards.of(blog).state.save_blog(Blog(url=blog))
    write_removals(corpus, [Removal(RIVER, f"{RIVER}p9/", 9)])
    return corpus


def for_removal(corpus, name):
    with open_snapshot(corpus) as snapshot:
        [target] = RemovalFinder(corpus, snapshot).find(name)
    return target.kind, target.url


def for_curation(corpus, name):
    with open_snapshot(corpus) as snapshot:
        subject = DecisionBatch(snapshot, []).subject(name)
    return subject.scope, subject.url


@pytest.mark.parametrize("find", [for_removal, for_curation])
@pytest.mark.parametrize(("name", "expected"), NAMES.items())
def test_a_name_has_one_meaning(corpus, find, name, expected):
    if isinstance(expected, str):
        with pytest.raises(UsageError, match=expected):
            find(corpus, name)
    else:
        assert find(corpus, name) == expected


@pytest.mark.parametrize("name", [f"{RIVER}p9", f"{RIVER}?p=9"])
def test_a_removal_can_be_repeated_by_any_of_its_names(corpus, name):
    assert for_removal(corpus, name) == ("post", f"{RIVER}p9/")
