import pytest

from extract.model import Comment, Drop, Node
from flux.clean import template
from flux.settings import Settings
from tests.flux.clean.blogs import clean_blog
from tests.flux.clean.made_up import body, edited, heading, post, prose

SIGNATURE = "Anna writes about rivers and lives in Leeds with two cats."
APPEAL = "Enjoyed this? Subscribe to get every new post by e-mail."


def cleaned(posts, **settings):
    return list(clean_blog(lambda: iter(posts), Settings(**settings)))


def assert_untouched(posts, **settings):
    assert [p.body for p in cleaned(posts, **settings)] == [p.body for p in posts]


def test_notices_signatures_and_appeals_leave_and_are_recorded():
    notice = "This is one of my weekly letters from the north."
    posts = [
        post(notice, prose(n + 100), APPEAL, prose(n), heading("About me"), SIGNATURE, "Love, Anna")
        for n in range(6)
    ]

    for n, result in enumerate(cleaned(posts)):
        assert result.text == f"{prose(100 + n)}\n\n{prose(n)}"
        assert result.rules["template"].split(" | ") == [
            notice, APPEAL, "About me", SIGNATURE, "Love, Anna",
        ]  # fmt: skip
    assert_untouched(posts, keep_template=True)


def test_a_signature_longer_than_the_posts_leaves():
    posts = [post(prose(n, 30), prose("about", 70)) for n in range(8)]
    assert [p.text for p in cleaned(posts)] == [prose(n, 30) for n in range(8)]


def test_a_large_blog_loses_the_signature_of_one_year():
    posts = [post(prose(n), *[SIGNATURE] * (n < 25)) for n in range(200)]
    assert [p.text for p in cleaned(posts)] == [prose(n) for n in range(200)]


def test_a_short_sign_off_leaves_only_if_it_is_a_habit():
    posts = [post(prose(n), "xoxo Anna") for n in range(8)]
    assert [p.text for p in cleaned(posts)] == [prose(n) for n in range(8)]
    assert_untouched(posts + [post(prose(n)) for n in range(8, 16)])


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_few_posts_prove_no_template(size):
    assert_untouched([post(prose(n), SIGNATURE) for n in range(size)])


def test_a_paragraph_that_a_few_posts_quote_stays():
    assert_untouched([post(prose(n), *[prose("quote")] * (n < 6)) for n in range(50)])


def test_the_recurring_parts_of_recipes_and_interviews_stay():
    def recipe(n):
        items = Node("list", (Node("item", body("2 eggs")), Node("item", body(prose(n, 5)))))
        oven = "Heat the oven to 180 degrees and butter a tin."
        return post(heading("Ingredients"), items, "Method:", oven, prose(n), "Yes.", prose(n + 50))

    assert_untouched([recipe(n) for n in range(12)])


def test_comments_are_never_template():
    thanks = (Comment(body=body("Thank you so much for reading, it means a lot!")),)
    posts = [post(prose(n), SIGNATURE, comments=thanks) for n in range(6)]
    assert {p.comments[0].body for p in cleaned(posts)} == {thanks[0].body}


@pytest.mark.parametrize(
    "change",
    [
        lambda texts, n: texts,
        lambda texts, n: [*texts, prose(f"footer {n}", 25)],
        lambda texts, n: [edited(t, 0.05, n) if i == n % 4 else t for i, t in enumerate(texts)],
    ],
    ids=["exact", "another footer", "another paragraph edited"],
)
def test_copies_of_one_post_stay_whole(change):
    texts = [prose(n) for n in range(4)]
    assert_untouched([post(*change(texts, n), title=f"Copy {n}") for n in range(8)])


def test_dropped_pages_teach_nothing():
    pages = [post(prose(n), SIGNATURE, drop=Drop.NOT_A_POST) for n in range(9)]
    assert_untouched([*pages, post(prose(10), SIGNATURE)])


def test_the_template_is_found_though_rare_blocks_are_forgotten():
    counts = template.BlockCounts(capacity=20)
    posts = [post(prose(n), prose(n + 500), SIGNATURE) for n in range(100)]
    for each in posts:
        counts.add(template.block_keys(each))
        assert len(counts.counts) <= 20
    unopened = [(template.block_keys(each), lambda each=each: each) for each in posts]
    assert SIGNATURE not in counts.learn(unopened).remove_from(posts[0]).text


@pytest.mark.parametrize("blog", range(10))
def test_posts_just_short_of_being_related_are_evidence_whatever_their_words(blog):
    # Each pair shares 38 of 98 three-word sequences of its own text: 0.39, and 0.4 relates them.
    common = " ".join(f"w{blog}x{n}" for n in range(40))
    texts = [common + "".join(f" w{blog}y{own}z{n}" for n in range(30)) for own in range(4)]
    assert [p.text for p in cleaned([post(text, SIGNATURE) for text in texts])] == texts
