"""Small corpora for the tests of export and search."""

import io
import json

from extract.model import Comment, Drop, Node, Post, Provenance
from flux import Corpus
from flux.export.formats import export_corpus
from flux.settings import Settings
from tests.flux.corpus.stored import store

RIVER = "https://fluss.example/"
GARDEN = "https://www.garden.example/notes/"


def body(*paragraphs):
    return tuple(Node("p", (paragraph,)) for paragraph in paragraphs)


def post(number, *paragraphs, blog=RIVER, **fields):
    usual = {
        "id": f"d{number:016x}",
        "url": f"{blog}p{number}/",
        "post_id": number,
        "date": "2014-05-03",
        "language": "de",
        "body": body(*paragraphs),
        "provenance": Provenance(
            file="warc/1.warc.gz", offset=0, time="2026-06-01T08:00:00Z", route="api"
        ),
    }
    return Post(blog=blog, **usual | fields)


def comment(number, *paragraphs, **fields):
    return Comment(id=number, body=body(*paragraphs), **{"language": "de"} | fields)


def corpus_of(folder, posts, **settings):
    return store(Corpus.create(folder, Settings(**settings)), posts)


def exported(corpus, format="jsonl", **options):
    stream = io.StringIO(newline="")
    export_corpus(corpus, format, stream, **options)
    return stream.getvalue()


def records(corpus, **options):
    return [json.loads(line) for line in exported(corpus, **options).splitlines()]


MORNING = post(
    1,
    "Der Nebel lag flach über dem Fluss. Niemand war da :-)",
    'a < b & "c" <s> # 1\u2028zwei\x85drei',
    title='Morgen & "Nebel"',
    author="Annegret Quell",
    tags=("Rhein", "früh"),
    comments=(
        comment(7, "Lovely, Annegret!", author="Benedikt", date="2016-01-02", language="en"),
        comment(8, "Danke, Benedikt. Nebel!", author="Annegret Quell", parent=7, date="2016-01-03"),
    ),
)
ROSES = post(2, "=1+1 roses in the Nebel", blog=GARDEN, title="-2", date="2019", language="en")
UNDATED = post(3, "Nebel ohne Datum", date=None)
SHORT = post(4, "Nebel kurz", drop=Drop.SHORT, drop_detail="2 words")
POSTS = [MORNING, ROSES, UNDATED, SHORT]
