"""The figures of docs/benchmarks/cleaning.md that must not fall."""

from flux.settings import Settings
from tests.flux.clean.blogs import clean_blog
from tests.flux.clean.real_texts import gold, gold_texts, plant


def test_planted_copies_of_real_texts_are_found():
    texts = gold_texts()
    recall, precision = plant(texts, 0.02, Settings().similarity)
    assert len(texts) > 400
    assert recall >= 0.95
    assert precision >= 0.99


def test_real_blog_posts_are_not_taken_for_spam():
    cleaned = list(clean_blog(lambda: (post for _, post in gold()), Settings()))
    assert sum(post.drop is None for post in cleaned) > 400
    assert [post.url for post in cleaned if "spam" in post.marks] == []
