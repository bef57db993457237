"""What a site is filled with: described in Python, read from an export, or made up in bulk."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from lxml import etree


@dataclass
class Comment:
    author: str
    html: str
    date: str | None = None  # "2014-05-03 12:30:00", in the blog's time; None is now
    replies: Sequence["Comment"] = ()
    type: str = "comment"
    url: str = ""
    approved: bool = True


@dataclass
class Post:
    title: str
    html: str
    date: str | None = None
    author: str = "Anna"
    categories: Sequence[str] = ()
    tags: Sequence[str] = ()
    comments: Sequence[Comment] = ()
    slug: str = ""
    password: str = ""
    status: str = "publish"
    type: str = "post"
    sticky: bool = False


def read_export(path):
    """The posts and pages of a WordPress export (WXR)."""
    channel = etree.parse(path).find("channel")
    names = {
        _field(author, "author_login"): _field(author, "author_display_name")
        for author in channel.iterfind("{*}author")
    }
    return [
        Post(
            title=_field(item, "title"),
            html=item.findtext("content:encoded", "", item.nsmap),
            date=_field(item, "post_date"),
            author=names.get(_field(item, "creator"), "admin"),
            categories=[term.text for term in item.iterfind("category[@domain='category']")],
            tags=[term.text for term in item.iterfind("category[@domain='post_tag']")],
            comments=_threads(item.findall("{*}comment")),
            slug=_field(item, "post_name"),
            password=_field(item, "post_password"),
            status=_field(item, "status"),
            type=_field(item, "post_type"),
            sticky=_field(item, "is_sticky") == "1",
        )
        for item in channel.iterfind("item")
        if _field(item, "post_type") in ("post", "page")
    ]


def _field(element, name):
    return element.findtext(f"{{*}}{name}", "")


def _threads(elements):
    threads, replies = [], {}
    for element in sorted(elements, key=lambda element: int(_field(element, "comment_id"))):
        comment = Comment(
            author=_field(element, "comment_author"),
            html=_field(element, "comment_content"),
            date=_field(element, "comment_date"),
            replies=[],
            type=_field(element, "comment_type") or "comment",
            approved=_field(element, "comment_approved") == "1",
        )
        replies.get(_field(element, "comment_parent"), threads).append(comment)
        replies[_field(element, "comment_id")] = comment.replies
    return threads


_WORDS = (
    "the a this that our every old new small quiet river garden house road winter morning friend "
    "kitchen letter window train market found made saw opened carried painted remembered and but "
    "with under after before near because we they she slowly often never yesterday"
)


def many_posts(posts, comments=0, *, seed=0):
    """So many distinct English posts, one a day, with so many threaded comments in all."""
    chance, words = random.Random(seed), _WORDS.split()

    def sentences(count):
        return " ".join(
            " ".join(chance.choices(words, k=12)).capitalize() + "." for _ in range(count)
        )

    def day(number, minutes=0):
        return str(datetime(2012, 1, 1, 9) + timedelta(days=number, minutes=minutes))

    made = [
        Post(
            title=f"Post {number + 1}",
            html="\n\n".join(sentences(3) for _ in range(3)),
            date=day(number),
            author=chance.choice(["Anna", "Ben"]),
            categories=[chance.choice(["Home", "Travel", "Work"])],
            tags=chance.sample(words[10:22], 2),
            comments=[],
        )
        for number in range(posts)
    ]
    for count in range(1, comments + 1):
        number = chance.randrange(posts)
        thread = made[number].comments
        while thread and chance.random() < 0.3:
            thread = thread[-1].replies
        thread.append(Comment(f"Reader {count % 50}", sentences(2), day(number, count), []))
    return made
