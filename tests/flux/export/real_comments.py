"""Pseudonyms against the labelled names in real comments."""

import csv
import hashlib
import re
from collections import Counter, defaultdict
from pathlib import Path

from extract.model import inline_text
from flux.corpus.reading import open_snapshot
from flux.export.blog_writers import BlogWriters
from flux.export.pseudonyms import Pseudonyms, ThreadEditor, passage_of
from flux.export.vocabulary import Vocabulary
from flux.text.language import with_languages
from flux.text.names import TITLE
from tests.flux.clean.real_texts import gold

GOLD_LABELS = Path(__file__).with_name("name_labels.tsv")
BLOG_LABELS = Path(__file__).with_name("blog_name_labels.tsv")


def digest(url, text):
    return hashlib.sha256(f"{url}\n{text}".encode()).hexdigest()[:12]


def threads():
    return [with_languages(post) for _, post in gold() if post.body]


def judge_gold(posts, *, alone=False, on_error=lambda *error: None):
    pseudonyms = Pseudonyms(b"", Vocabulary([] if alone else posts))
    return _judge(posts, pseudonyms, GOLD_LABELS, on_error)


def judge_blogs(corpus):
    """The comments that are set aside, in a corpus of the whole blogs. It gives only sums."""
    with open_snapshot(corpus) as snapshot:
        pseudonyms = Pseudonyms(b"", Vocabulary.of(snapshot), BlogWriters(snapshot))
        return _judge(snapshot.posts(dropped=True), pseudonyms, BLOG_LABELS, lambda *error: None)


def _judge(posts, pseudonyms, label_file, on_error):
    """For each sample, its comments and its words that are `right`, `extra` and `missed`."""
    with label_file.open(encoding="utf-8") as stream:
        labels = {row["comment"]: row for row in csv.DictReader(stream, delimiter="\t")}
    counts = defaultdict(Counter)
    for post in (post for post in posts if post.comments):
        thread = ThreadEditor(pseudonyms, post)
        for comment in post.comments:
            if label := labels.pop(digest(post.url, text := comment.text), None):
                names = _words(text, _spans(label["names"]))
                found = _words(text, list(_replaced(thread, comment)))
                found -= _words(text, _spans(label.get("unscored", "")))
                errors = {"extra": found - names, "missed": names - found}
                counts[label["sample"]].update(comments=1, right=len(found & names))
                for kind, words in errors.items():
                    counts[label["sample"]][kind] += len(words)
                    for start, end in sorted(words):
                        around = text[max(0, start - 30) : end + 30]
                        on_error(label["sample"], kind, text[start:end], repr(around))
    return counts


def _spans(cell):
    return [(int(start), int(end)) for start, end in re.findall(r"(\d+)-(\d+)", cell)]


def _replaced(thread, comment):
    """The spans of the comment's text that become pseudonyms."""
    offset = 0
    for line in _lines(comment.body):
        for edit in thread.edits(passage_of(line, thread.voice(comment))):
            if edit.replacement.startswith("user_"):
                yield offset + edit.start, offset + edit.end
        offset += len(inline_text(line)) + len("\n\n")


def _lines(blocks):
    for block in blocks:
        is_line = block.kind in ("p", "heading", "caption", "pre")
        yield from [block] if is_line else _lines(block.children)


def precision_and_recall(counts):
    return tuple(counts["right"] / (counts["right"] + counts[kind]) for kind in ("extra", "missed"))


def _words(text, spans):
    """The places of the words that a span touches. Initials and titles do not count."""
    places = (
        word.span() for word in re.finditer(r"[^\W_]{2,}", text) if not TITLE.fullmatch(word[0])
    )
    return {(a, b) for a, b in places if any(start < b and a < end for start, end in spans)}
