"""What a few of a blog's pages teach about all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from extract.comment_template import CommentTemplate, Draft
from extract.comments.read import draft_comments
from extract.comments.thread import Thread
from extract.habits import NO_HABITS, Habits
from flux.posts.agreement import agrees
from flux.posts.learn_dates import learn_offsets, learn_order
from flux.posts.learn_fields import learn_field_rules
from flux.posts.learn_rules import learn_rules
from flux.posts.sample_page import SamplePage

_BODIES = 5  # from which the body's place is learnt
_FEWEST = 3  # posts, to show that a value is the same on all


def learn_habits(sample: Sequence[SamplePage]) -> Habits:
    """The same sample always gives the same habits."""
    told = ((page.page, page.url, page.truth.body) for page in sample if page.truth.body)
    body_rules = learn_rules(islice(told, _BODIES))
    habits = Habits(rules=(body_rules,)) if body_rules else NO_HABITS
    pages = _one_for_each_post(sample, habits)
    if order := learn_order(pages):
        habits = replace(habits, order=order)
    for field in ("title", "author", "date"):
        habits = _without_fixed(field, pages, habits)
    habits = learn_field_rules(pages, habits)
    return replace(
        habits,
        offsets=learn_offsets(pages, habits),
        comments=CommentTemplate.of(_drafts(pages, habits)),
    )


def _one_for_each_post(sample: Sequence[SamplePage], habits: Habits) -> list[SamplePage]:
    posts = ((page, page.read(habits)) for page in sample)
    return [*{post.post_id or page.url: page for page, post in posts if not post.drop}.values()]


def _without_fixed(field: str, pages: Sequence[SamplePage], habits: Habits) -> Habits:
    """A value that all posts share is the theme's, if each has another that is its own.

    Such are the heading `Blog`, today's date in the header, and the site's owner in the metadata.
    """

    def value_of(page: SamplePage, habits: Habits) -> str:
        value: str = getattr(page.read(habits), field) or ""
        return value[:10] if field == "date" else value

    values = {value_of(page, habits) for page in pages}
    if len(pages) < _FEWEST or len(values) > 1 or not (fixed := values.pop()):
        return habits
    verdicts = [agrees(field, page.read(habits), page.truth) for page in pages]
    if True in verdicts and False not in verdicts:
        return habits
    tried = replace(habits, fixed=habits.fixed | {(field, fixed)})
    if field != "author" and verdicts.count(False) >= _FEWEST:
        return tried  # no value is better than this one
    has_own = all(value_of(page, tried) for page in pages)
    return tried if has_own and len({value_of(page, tried) for page in pages}) > 1 else habits


def _drafts(pages: Sequence[SamplePage], habits: Habits) -> Iterator[Draft]:
    for page in pages:
        if page.read(habits).comments:
            yield from draft_comments(page.source, Thread(page.source))
