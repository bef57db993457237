"""Labels go with an erased text, and come along from a corpus that is merged into this one."""

import logging

from detect.urls import blog_key
from extract.comment_keys import shared_key
from flux.corpus.labels import Labels, changing_labels, read_labels
from flux.posts.merge import post_identifier
from flux.store.folder import CorpusFolder
from flux.store.removals import read_removals
from flux.text.keys import name_key

log = logging.getLogger(__name__)


def forget_removed_labels(corpus: CorpusFolder) -> None:
    if read_labels(corpus.path):
        with changing_labels(corpus.path) as labels:
            _drop_removed(labels, corpus)


def add_labels_of(corpus: CorpusFolder, other: CorpusFolder) -> None:
    """To be called once the other's removals are listed. Where the two differ, ours stays."""
    theirs = read_labels(other.path)
    if not (theirs or read_labels(corpus.path)):
        return
    with changing_labels(corpus.path) as labels:
        outranked = [
            key
            for key, label in theirs.items()
            if name_key(labels.setdefault(key, label).value) != name_key(label.value)
        ]
        _drop_removed(labels, corpus)
    if outranked:
        message = "Labels that give way to this corpus's own by the same coder: %d, such as on %s"
        log.warning(message, len(outranked), outranked[0].hit)


def _drop_removed(labels: Labels, corpus: CorpusFolder) -> None:
    blogs, texts = set(), set()
    for removal in read_removals(corpus):
        page, _, fragment = removal.url.partition("#")
        if removal.url == removal.blog:
            blogs.add(blog_key(removal.blog))
            continue
        for number in (removal.post_id, None):  # an id comes from the URL until a number is known
            texts.add((post_identifier(removal.blog, number, page), fragment))
    for key, label in list(labels.items()):
        post, _, comment = key.hit.text.partition("_")
        fragment = f"comment-{comment[1:] if comment.startswith('c') else shared_key(comment)}"
        if label.blog in blogs or (post, "") in texts or (post, fragment) in texts:
            del labels[key]
