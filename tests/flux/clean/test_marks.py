import pytest

from flux.settings import Settings
from tests.flux.clean.blogs import clean_blog
from tests.flux.clean.made_up import marked_examples, post, prose

EXAMPLES = marked_examples()
SPAM = EXAMPLES[0][0]


def cleaned(*posts):
    return list(clean_blog(lambda: iter(posts), Settings(keep_template=True)))


@pytest.mark.parametrize(("example", "label"), EXAMPLES, ids=[p.title for p, _ in EXAMPLES])
def test_marks_match_the_labels_but_for_the_known_misses(example, label):
    right = set(cleaned(example)[0].marks) == ({label["mark"]} if "mark" in label else set())
    assert right != label.get("missed", False)


def test_evidence_names_phrases_and_hosts():
    evidence = cleaned(EXAMPLES[2][0])[0].marks["spam"]
    assert "free spins ×1" in evidence
    assert "luckycasino.example" in evidence


def test_every_post_of_a_spam_site_is_marked():
    *_, filler = cleaned(*[SPAM] * 9, post(prose(1)))
    assert filler.marks["spam"].startswith("9 of the site's 10 posts, such as pills: ")


def test_a_blog_that_was_broken_into_keeps_its_own_posts():
    *_, faint, own = cleaned(*[SPAM] * 3, post(prose(1), "Try Viagra."), post(prose(2)))
    assert "spam" in faint.marks
    assert not own.marks


def test_one_spam_post_says_nothing_about_the_site():
    assert not cleaned(SPAM, post(prose(1), "Try Viagra."))[1].marks
