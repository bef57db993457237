"""The columns that depend on a whole blog, for all texts of an index at once.

A segment cannot store them, since a change to another part of the blog would outdate it. The rules
are those of `flux.corpus.texts.threads.turns`, and a test holds the two together.
"""

import logging
from collections.abc import Iterable
from typing import Protocol

import numpy as np
import pyarrow as pa

from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.roles import all_first_comments, all_owners
from flux.corpus.texts.selection import Condition
from flux.corpus.texts.threads import is_a_person, name_in, writer_value
from flux.search.arrays import Mask, Numbers, are_among, strings
from flux.search.columns import NO_VALUE, Column
from flux.search.lexicon import hashes_of
from flux.text.keys import name_key

log = logging.getLogger(__name__)

_ROLES, _OWNER, _VISITOR = ("owner", "visitor"), 1, 2
_TRUTHS, _FALSE, _TRUE = ("false", "true"), 1, 2


class IndexedTexts(Protocol):
    """What these columns need of a `CorpusIndex`."""

    snapshot: Snapshot

    def column(self, name: str) -> Column: ...
    def text_numbers(self, name: str) -> Numbers: ...
    def meeting(self, condition: Condition) -> Mask: ...


def role(index: IndexedTexts) -> Column:
    owners = list(all_owners(index.snapshot))
    keys = {name_key(writer_value(owner.name, owner.blog)) for owner in owners}
    blogs = {owner.blog for owner in owners if owner.has_commented}
    writers, is_comment = index.column("writer"), _having(index, "type", {"comment"})
    is_owner = writers.meeting(Condition("writer", lambda writer: name_key(writer) in keys))
    is_owner |= _having(index, "type", {"post"}) | is_comment & _having(
        index, "by_author", {"true"}
    )
    is_signed = writers.meeting(Condition("writer", lambda w: is_a_person(name_key(name_in(w)))))
    is_known = is_signed[_posts(index)] | _having(index, "blog", blogs)
    codes = np.select([is_owner, is_comment & is_known], [_OWNER, _VISITOR], NO_VALUE)
    if unknown := np.count_nonzero(is_comment & (codes == NO_VALUE)):
        log.warning(
            "Comments in the corpus that have no role, since their blog does not name its owner: "
            "%s. To name one, set the blog's author with flux curate.",
            f"{unknown:,}",
        )
    return _column(_ROLES, codes)


def reply_to_role(index: IndexedTexts) -> Column:
    answers = index.text_numbers("answers")
    roles = index.column("role").codes[_posts(index) + np.maximum(answers, 0)]
    return _column(_ROLES, np.where(answers < 0, NO_VALUE, roles))


def newcomer(index: IndexedTexts) -> Column:
    places, roles = index.text_numbers("place"), index.column("role").codes
    firsts = list(all_first_comments(index.snapshot))
    # A post's hash plus a place stands for the comment at that place.
    wanted = hashes_of(post for post, _ in firsts) + np.array([n for _, n in firsts], np.uint64)
    comments = index.text_numbers("hash")[_posts(index)] + places.astype(np.uint64)
    is_first = are_among(comments, np.sort(wanted))
    applies = (places > 0) & (roles != NO_VALUE) & (index.column("writer").codes != NO_VALUE)
    truths = np.where(is_first & (roles == _VISITOR), _TRUE, _FALSE)
    return _column(_TRUTHS, np.where(applies, truths, NO_VALUE))


def _posts(index: IndexedTexts) -> Numbers:
    """For each text, the number of its post."""
    places = index.text_numbers("place")
    return np.asarray(np.arange(len(places)) - places)


def _having(index: IndexedTexts, facet: str, values: set[str]) -> Mask:
    return index.meeting(Condition(facet, values.__contains__))


def _column(values: Iterable[str], codes: Numbers) -> Column:
    with_null = pa.concat_arrays([pa.nulls(1, pa.string()), strings(values)])
    return Column(with_null, codes.astype(np.int32))
