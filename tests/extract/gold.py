"""Scores against the labelled pages, by the scorer that comes with them."""

import hashlib
import json
import runpy
from collections import defaultdict
from statistics import mean
from urllib.parse import urlsplit

from tests.support import shared

FIELDS = (
    "text", "snippets", "title", "author", "date", "categories", "tags", "comment_text",
    "comment_records",
)  # fmt: skip


def is_set_aside(url):
    """Whether the page's host is in the third that the rules were not first tuned on."""
    host = urlsplit(url).hostname.removeprefix("www.")
    return hashlib.blake2b(host.encode()).digest()[0] % 3 == 0


def scores(records, wanted=lambda url: True):
    """The mean of each field, for `records` by URL."""
    page_scores = runpy.run_path(str(shared("gold/score.py")))["page_scores"]
    columns = defaultdict(list)
    with shared("gold/labels.jsonl").open(encoding="utf-8") as lines:
        for label in map(json.loads, lines):
            if wanted(label["url"]):
                for field, score in page_scores(label, records.get(label["url"], {})).items():
                    columns[field].append(score)
    return {field: mean(values) for field, values in columns.items()}
