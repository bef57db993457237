"""How the commonest words of a segment are spread over its larger blogs.

These words are half of all tokens, so counting their texts and writers would be most of the work
of a word list. A segment stores the counts for each blog. They hold while a scope covers just
those texts of the blog that the segment has; any other blog is counted token by token.
"""

import numpy as np

from flux.search.array_files import Arrays
from flux.search.arrays import Mask, Numbers, group_starts, narrowest
from flux.search.buckets import Columns
from flux.search.lexicon import Lexicon
from flux.search.postings import Postings
from flux.search.segment import CODE, Segment

WORDS = 150  # so that the hundred commonest of the corpus are among them in each segment
LEAST_BLOG_TOKENS = 5000  # the counts of a smaller blog would take more space than they are worth
LEAST_SEGMENT_TOKENS = 1_000_000  # a smaller segment is counted in an instant
_STORED = ("hits", "texts", "writers", "text_squares", "text_products")


def blog_count_arrays(arrays: Arrays) -> Arrays:
    """From the other arrays of a segment. As in a question, listings of code are left out."""
    starts, size = arrays["starts.text"], len(arrays["tokens"]) - 1
    if size < LEAST_SEGMENT_TOKENS:
        return {"common.keys": np.zeros(0, np.uint64)}
    sizes = arrays["texts.tokens"].astype(np.int64)
    is_code = arrays["passages.marks"] & CODE != 0
    code_starts, code_ends = arrays["passages.starts"][is_code], arrays["passages.ends"][is_code]
    np.subtract.at(sizes, starts.searchsorted(code_starts, "right") - 1, code_ends - code_starts)
    firsts = group_starts(arrays["facets.blog.rows"])
    ends, tokens = np.append(firsts[1:], len(sizes)), np.add.reduceat(sizes, firsts)
    is_large = tokens >= LEAST_BLOG_TOKENS
    blogs = np.repeat(np.arange(len(firsts)), ends - firsts)
    _, writer_texts, writers = np.unique(
        arrays["texts.writer"] + blogs.astype(np.uint64), return_index=True, return_inverse=True
    )

    postings, is_counted = Postings(arrays, size), arrays["types.marks"] & CODE == 0
    keys = Lexicon("word", arrays).hashes(ignore_case=False)
    commonest = np.argsort(-postings.frequencies * is_counted, kind="stable")[:WORDS]
    words, examples = np.unique(keys[commonest], return_index=True)
    types = np.flatnonzero(np.isin(keys, words) & is_counted)
    rows = []
    for word in words:
        hits = np.diff(postings.of(types[keys[types] == word]).searchsorted(starts))
        has_word = np.zeros(len(writer_texts), bool)
        has_word[writers[hits > 0]] = True
        by_writer = np.zeros(len(sizes), bool)  # one text of each writer who has the word
        by_writer[writer_texts[has_word]] = True
        of_texts = hits, hits > 0, by_writer, hits**2, hits * sizes
        rows.append([np.add.reduceat(each, firsts, dtype=np.int64)[is_large] for each in of_texts])
    counts = dict(zip(_STORED, np.array(rows).swapaxes(0, 1), strict=True))
    return {f"common.{name}": narrowest(each.ravel()) for name, each in counts.items()} | {
        "common.keys": words,
        "common.types": commonest[examples],
        "common.first_texts": firsts[is_large],
        "common.end_texts": ends[is_large],
        "common.tokens": tokens[is_large],
    }


class StoredBlogCounts:
    """The counts of a segment that has some. A word is known by its key, with regard to case."""

    def __init__(self, segment: Segment) -> None:
        self._file = file = segment.file
        self.keys: Numbers = file["common.keys"]
        self.types: Numbers = file["common.types"]  # one of each word
        self.first_texts: Numbers = file["common.first_texts"]  # of each blog
        self.end_texts: Numbers = file["common.end_texts"]

    def sums(self, words: Mask, blogs: Mask) -> Columns:
        """For some words the figures of `Words.spread`, over some blogs."""
        shape = len(self.keys), len(blogs)
        counts = {
            name: self._file[f"common.{name}"].reshape(shape)[words][:, blogs].astype(np.int64)
            for name in _STORED
        }
        hits = counts["hits"]
        counts["blogs"] = hits > 0
        counts["blog_squares"] = hits**2
        counts["blog_products"] = hits * self._file["common.tokens"][blogs]
        sums = {name: matrix.sum(axis=1) for name, matrix in counts.items()}
        return sums | {"top": hits.max(axis=1, initial=0)}


def stored_blog_counts(segment: Segment) -> StoredBlogCounts | None:
    return StoredBlogCounts(segment) if len(segment.file["common.keys"]) else None
