"""The stored form of a post, which a deposit must keep readable for other versions."""

import json

import pytest

from extract.model import Comment, Drop, Node, Post, Provenance
from extract.record import from_stored, stored_json, to_stored


def test_both_writers_give_json_from_which_the_post_comes_back():
    body = (Node("quote", (Node("p", ("Wäre ", Node("i", ("schön",)), Node("br"))),)),)
    post = Post(
        body=body,
        comments=(Comment(id=2**70, body=body, addressees=(1,)),),
        drop=Drop.SHORT,
        provenance=Provenance(file="a", offset=0, time="2020-01-01T00:00:00Z", route="api"),
        deposited={"a": {"depth": 2}},
    )
    assert from_stored(stored_json(post)) == post
    assert from_stored(json.dumps(to_stored(post)).encode()) == post


def test_missing_and_unknown_fields_do_no_harm():
    stored = b'{"title": "Boats", "mood": 1, "comments": [{"id": 3, "stars": [5]}]}'
    assert from_stored(stored) == Post(title="Boats", comments=(Comment(id=3),))


@pytest.mark.parametrize(
    "stored", [b"", b"[]", b'{"title": "Bo', b'{"body": 5}', b'{"url": "\xff"}']
)
def test_a_damaged_record_is_refused(stored):
    with pytest.raises(ValueError):
        from_stored(stored)
