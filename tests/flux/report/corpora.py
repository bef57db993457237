"""Corpora made of given posts, without a crawl."""

from itertools import count

from extract.model import Comment, Node, Post, Provenance
from flux import Corpus
from flux.settings import Settings
from tests.flux.corpus.stored import store

_numbers = count(1)


def body(text):
    return (Node("p", (text,)),)


def post(blog="https://a.example/", text="Three short words", **fields):
    number = next(_numbers)
    provenance = Provenance(
        file="warc/0.warc.gz", offset=0, time="2025-03-01T10:00:00Z", route="api", size=1000
    )
    defaults = {"id": f"p{number}", "url": f"{blog}?p={number}", "provenance": provenance}
    defaults |= {"date": "2020-05-01", "language": "en"}
    return Post(blog=blog, body=body(text), **defaults | fields)


def comment(text="Thanks!", **fields):
    return Comment(body=body(text), **{"language": "en", "date": "2021-01-01"} | fields)


def corpus_of(folder, posts, shards=4, **settings):
    corpus = Corpus.create(folder, Settings(**settings), shards)
    store(corpus, posts)
    return corpus
