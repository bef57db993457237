"""Words that a corpus first shows after some date.

A text that was modified later, or has a doubtful date, cannot show when a word was first used.
But if its last change was before that date, it still shows that the word is older.
"""

import logging
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.corpus.texts.selection import Condition, Selection
from flux.progress import Progress, silent
from flux.search.covered import Covered
from flux.search.functions import Queried, public_function
from flux.search.part_index import Mask, Numbers, PartIndex, flags, numbers
from flux.search.query_scope import open_scope
from flux.search.questions import NewWordsQuestion
from flux.search.sums import BlogNumbers, Rows, first_rows, pairs, summed_over_blogs

log = logging.getLogger(__name__)

_WORD = r"^#?[\pN\-]*\pL[^/@]*$"  # no number, sign, address or @name
_BETWEEN = "\x01"


def new_word_rows(corpus: Queried, question: NewWordsQuestion, progress: Progress = silent) -> Rows:
    """The words that no text has before `since`, the most widespread first. Case is ignored.

    With `doubtful`, every text is taken to be from its date.
    """
    since, doubtful = question.since, question.doubtful
    period, blogs = Selection(since=since), BlogNumbers()
    tallies: dict[object, Counter[str]] = {}

    def collect(covered: Covered) -> pa.Table:
        old, new = (mask & covered.texts for mask in _ages(covered.index, period, doubtful))
        unused = covered.texts & ~old & ~new
        tallies[covered.index.part] = Counter(old=int(old.sum()), unused=int(unused.sum()))
        return _attested(covered, question.by, old, new, blogs.of_texts(covered.index))

    with open_scope(corpus, question.selection, question.quoted, progress) as scope:
        sums = summed_over_blogs(scope.each(collect), {"hits": "sum", "old": "max", "first": "min"})
        order = {"blogs": "descending", "hits": "descending", "word": "ascending"}
        rows = first_rows(
            (_new_words(each, question.min_blogs) for each in sums), order, question.limit
        )
    texts = sum(tallies.values(), Counter[str]())
    if not texts["old"]:
        log.warning("No text is from before %s, so every word counts as new.", since)
    if texts["unused"]:
        log.info(
            "Texts left out for want of a reliable date: %d.%s",
            texts["unused"],
            "" if doubtful else " --doubtful adds those that were modified later or are in doubt.",
        )
    return rows


find_new_words = public_function("find_new_words", NewWordsQuestion, new_word_rows)


def _new_words(sums: pa.Table, min_blogs: int) -> pa.Table:
    sums = sums.filter((numbers(sums["old"]) == 0) & (numbers(sums["blogs"]) >= min_blogs))
    first = pc.split_pattern(sums["first"].cast(pa.string()), _BETWEEN, max_splits=2)
    date, url, word = (pc.list_element(first, number) for number in range(3))
    table = {"word": word, "first_date": date, "url": url}
    return pa.table(table | {"hits": sums["hits"], "blogs": sums["blogs"]})


def _ages(index: PartIndex, period: Selection, doubtful: bool) -> tuple[Mask, Mask]:
    """Which texts show that their words are old, and which can show that they are new."""
    new = index.meeting(Condition("day", period.has_date))
    old = index.meeting(Condition("day", bool)) & ~new
    if doubtful:
        return old, new
    trusted = index.meeting(Condition("doubtful_date", "false".__eq__))
    changed = index.meeting(Condition("modified_later", bool))
    changed_since = index.meeting(Condition("modified_later", period.has_date))
    return old & trusted & ~changed_since, new & trusted & ~changed


def _attested(covered: Covered, attribute: str, old: Mask, new: Mask, blogs: Numbers) -> pa.Table:
    """For each word and blog: the hits in new texts, the first of them, and if it is old."""
    index = covered.index
    words, ids = index.values(attribute, ignore_case=True)
    lengths = np.diff(index.text_starts)
    is_old = np.zeros(len(words), bool)
    is_old[ids[np.repeat(old, lengths) & covered.tokens]] = True
    is_open = flags(pc.match_substring_regex(words, _WORD)) & ~is_old
    positions = np.flatnonzero(np.repeat(new, lengths) & covered.tokens & is_open[ids])

    dates, urls = index.single("date"), index.single("url").fill_null("")
    rank = numbers(pc.rank(dates, tiebreaker="first"))
    positions = positions[np.argsort(rank[index.texts_at(positions)], kind="stable")]
    rows, blog, pair = pairs(ids[positions], blogs[index.texts_at(positions)])
    firsts = positions[np.unique(pair, return_index=True)[1]]
    texts, forms = (
        index.texts_at(firsts),
        index.lexicon(attribute).take(index.ids(attribute)[firsts]),
    )
    first = pc.binary_join_element_wise(dates.take(texts), urls.take(texts), forms, _BETWEEN)

    # An old word needs only one row, under any blog.
    known = np.flatnonzero(is_old)
    nothing = np.zeros(len(known), np.int64)
    return pa.table(
        {
            "value": words.take(np.concatenate([rows, known])),
            "blog": np.concatenate([blog, nothing + blogs[0]]),
            "hits": np.concatenate([np.bincount(pair), nothing]),
            "old": np.concatenate([np.zeros_like(rows), nothing + 1]),
            "first": pa.concat_arrays([first, pa.nulls(len(known), pa.string())]),
        }
    )
