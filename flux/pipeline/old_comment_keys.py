"""Carrying format 2's decisions on comments without a number over to today's keys.

Format 2 named such a comment by a hash of its exact author, date and text, any of which today's
extraction may read otherwise. So the old wording is noted before the posts are extracted again,
and the comment that is most like it is looked for afterwards.
"""

import hashlib
import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from extract.comment_keys import comment_labels, letters
from extract.model import Comment
from flux.corpus.decisions import Decision, read_decisions, write_decisions
from flux.files import atomic_write, delete_file
from flux.store.folder import MIGRATING, CorpusFolder
from flux.store.posts import PostStore

log = logging.getLogger(__name__)

_NOTE = f"{MIGRATING}-comments"
_COMPARED_LETTERS = 500
_LEAST_LIKENESS = 0.9  # a text that is nearly the same, or the same author and date


class _Wording(NamedTuple):
    author: str | None
    date: str | None
    text: str

    @classmethod
    def of(cls, comment: Comment) -> "_Wording":
        return cls(comment.author, comment.date, comment.text)

    def old_key(self) -> str:
        return "h" + hashlib.blake2b(repr(tuple(self)).encode(), digest_size=8).hexdigest()

    def likeness(self, other: "_Wording") -> float:
        texts = (letters(each.text)[:_COMPARED_LETTERS] for each in (self, other))
        likeness = SequenceMatcher(None, next(texts), next(texts), autojunk=False).ratio()
        for own, others in ((self.author, other.author), (self.date, other.date)):
            if own and own == others:
                likeness += 0.4
        return likeness


def names_old_comment(decision: Decision) -> bool:
    return decision.scope == "comment" and decision.target.partition("_")[2].startswith("h")


def note_old_comments(corpus: CorpusFolder) -> None:
    """Note the wording of each comment that a decision names by a hash, while it is stored."""
    wordings = {}
    for decision in read_decisions(corpus.path):
        _, _, key = decision.target.partition("_")
        if names_old_comment(decision):
            for wording in map(_Wording.of, _thread(corpus, decision)):
                if wording.old_key() == key:
                    wordings[decision.target] = wording
    if wordings:
        with atomic_write(corpus.path / _NOTE) as stream:
            stream.write(json.dumps(wordings).encode())


def has_old_comments(corpus: CorpusFolder) -> bool:
    return (corpus.path / _NOTE).exists()


def rename_old_comments(corpus: CorpusFolder) -> None:
    """Point the decisions at the comments as they have now been extracted."""
    wordings = json.loads((corpus.path / _NOTE).read_bytes())
    decisions: list[Decision] = []
    for decision in read_decisions(corpus.path):
        if decision.target in wordings:
            decisions += _renamed(corpus, decision, _Wording(*wordings[decision.target]))
        else:
            decisions.append(decision)
    write_decisions(corpus.path, decisions)
    delete_file(corpus.path / _NOTE)


def _renamed(corpus: CorpusFolder, decision: Decision, old: _Wording) -> Iterator[Decision]:
    """A comment that was posted twice had one key, so its decision now takes one for each."""
    thread = _thread(corpus, decision)
    likeness = [old.likeness(_Wording.of(comment)) for comment in thread]
    best = max(likeness, default=0)
    if best < _LEAST_LIKENESS:
        log.warning("%s no longer has the comment %s.", decision.url, decision.target)
        yield decision
        return
    post, _, _ = decision.target.partition("_")
    for label, value in zip(comment_labels(thread), likeness, strict=True):
        if value == best:
            yield replace(decision, target=f"{post}_{label}")


def _thread(corpus: CorpusFolder, decision: Decision) -> tuple[Comment, ...]:
    shard = corpus.shard_of(decision.url)
    if not corpus.has_posts(shard):
        return ()
    with PostStore(corpus.posts_path(shard)) as store:
        post = store.extracted(decision.target.partition("_")[0])
    return post.comments if post else ()
