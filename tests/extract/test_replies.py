import pytest

from extract.model import Comment, Node, Post
from extract.replies import with_replies
from tests.extract.pages import comment, page, read


def said(number, author="Reader", text="Yes.", **fields):
    return Comment(id=number, author=author, body=(Node("p", (text,)),), **fields)


def settled(*comments, **fields):
    return with_replies(Post(comments=comments, **fields)).comments


@pytest.mark.parametrize(
    ("parents", "right"),
    [
        ([None, 1, 2], [(None, 1), (1, 2), (2, 3)]),
        ([2, 3, None], [(2, 3), (3, 2), (None, 1)]),
        ([1, 99, 2], [(None, 1), (None, 1), (2, 2)]),
        ([2, 3, 2], [(2, 2), (None, 1), (2, 2)]),
    ],
    ids=["chain", "newest first", "itself and missing", "circle"],
)
def test_parents_and_depths(parents, right):
    thread = [said(number, parent=parent) for number, parent in enumerate(parents, 1)]
    assert [(c.parent, c.depth) for c in settled(*thread)] == right


def test_a_thread_can_be_deeper_than_the_stack():
    assert settled(*[said(n + 1, parent=n) for n in range(3000, -1, -1)])[0].depth == 3001


def test_the_author_is_known_by_name_or_by_the_blogs_mark():
    thread = settled(
        said(1, "anna berg"),
        said(2, "Bo Kim"),
        said(3, "Annie", by_author=True),
        said(4, "Annie"),
        said(5, "Anna"),
        said(6, "Anna Berg", type="pingback"),
        said(7, None),
        author="Anna Berg, Bo Kim",
        authors=("Anna Berg", "Bo Kim"),
    )
    assert [c.id for c in thread if c.by_author] == [1, 2, 3, 4]


def test_wordpress_marks_the_authors_comments():
    thread = comment(1, comment(2), classes="comment bypostauthor")
    assert [c.by_author for c in read(page(comments=thread)).comments] == [True, False]


NAMES = ["Ben Roth", "Ben Roth", "Eva Lind", "Eva Moor", "小明", "Jo"]


@pytest.mark.parametrize(
    ("text", "parent", "addressee"),
    [
        ("@Ben Roth: yes", None, 2),
        ("True, @ben.", None, 2),
        ("@ benroth yes", None, 2),
        ("@Ben yes", 1, 1),
        ("@Eva Lind yes", 1, 3),
        ("@Eva yes", None, None),
        ("@Eva yes", 4, 4),
        ("＠小明你好", None, 5),
        ("@John yes", None, None),
        ("@all and @Jo", None, 6),
        ("Write to me@jo.example", None, None),
        ("@Later yes", None, None),
        ("ben: yes", None, 2),
        ("So much for that, as far as I can see from over here.\nJo, yes", None, 6),
        ("¡Hola Eva Lind! Sí", None, 3),
        ("Fixed, thanks Jo", None, 6),
        ("小明：你好", None, 5),
        ("Jo Nesbø wrote that, I think", None, None),
        ("Ben and Jerry’s is better.", None, None),
        ("A ben, or a mountain.", None, None),
    ],
)
def test_addressee(text, parent, addressee):
    thread = [said(number, name) for number, name in enumerate(NAMES, 1)]
    reply = said(7, "Reader", text, parent=parent)
    assert settled(said(8, "Later"), *thread, reply)[-1].addressee == addressee


def test_a_comment_can_address_several_people():
    thread = [said(number, name) for number, name in enumerate(NAMES, 1)]
    reply = settled(*thread, said(7, "Reader", "@Jo, @Ben: yes. @Nobody no. And @Jo, thanks."))[-1]
    assert (reply.addressee, reply.addressees) == (6, (6, 2))


def test_thanks_to_the_author_answer_the_post():
    replies = said(2, text="Thanks, Ann!"), said(3, text="Ann: no"), said(4, text="@Ann no")
    assert [c.addressee for c in settled(said(1, "Ann"), *replies, author="Ann")] == [
        None,
        None,
        1,
        1,
    ]


def test_a_quoted_name_addresses_nobody():
    quoting = Comment(id=2, author="Eva", body=(Node("quote", (Node("p", ("@Ben yes",)),)),))
    assert settled(said(1, "Ben"), quoting)[1].addressee is None
