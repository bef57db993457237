"""Learns all of a blog's habits from a sample of its pages, each step building on the last."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from extract.comment_template import CommentTemplate, Draft
from extract.comments.read import draft_comments
from extract.comments.thread import Thread
from extract.habits import NO_HABITS, Habits
from flux.posts.learn.body import learn_rules
from flux.posts.learn.dates import learn_offsets, learn_order
from flux.posts.learn.fields import learn_field_rules
from flux.posts.learn.frame import learn_edges, learn_place
from flux.posts.learn.sample import SamplePage, agrees

_BODIES = 5  # from which the body's place is learnt
_FEWEST = 3  # posts, to show that a value is the same on all


def learn_habits(sample: Sequence[SamplePage]) -> Habits:
    """The habits with which to extract the blog's pages. One sample always gives the same."""
    examples = ((page.page, page.url, page.truth.body) for page in sample if page.truth.body)
    body_rules = learn_rules(islice(examples, _BODIES))
    habits = Habits(rules=(body_rules,)) if body_rules else NO_HABITS
    pages = _one_for_each_post(sample, habits)
    habits = learn_place(pages, habits)
    order = learn_order(pages)
    if order:
        habits = replace(habits, order=order)
    for field in ("title", "author", "date"):
        habits = _without_fixed(field, pages, habits)
    habits = learn_edges(pages, learn_field_rules(pages, habits))
    return replace(
        habits,
        offsets=learn_offsets(pages, habits),
        comments=CommentTemplate.of(_raw_comments(pages, habits)),
    )


def _one_for_each_post(sample: Sequence[SamplePage], habits: Habits) -> list[SamplePage]:
    by_post: dict[int | str, SamplePage] = {}
    for page in sample:
        post = page.read(habits)
        if not post.drop:
            by_post[post.post_id or page.url] = page
    return list(by_post.values())


def _without_fixed(field: str, pages: Sequence[SamplePage], habits: Habits) -> Habits:
    """`habits`, set to ignore a value of `field` that belongs to the theme and not to the posts.

    Such are the heading `Blog`, today's date in the header, and the site's owner in the metadata.
    A value is the theme's if all posts share it, and either the true values differ from it or each
    post has a value of its own once it is ignored.
    """

    def value_of(page: SamplePage, habits: Habits) -> str:
        value: str = getattr(page.read(habits), field) or ""
        return value[:10] if field == "date" else value

    values = {value_of(page, habits) for page in pages}
    if len(pages) < _FEWEST or len(values) > 1:
        return habits
    fixed = values.pop()
    if not fixed:
        return habits
    agreements = [agrees(field, page.read(habits), page.truth) for page in pages]
    if True in agreements and False not in agreements:
        return habits
    tried = replace(habits, fixed=habits.fixed | {(field, fixed)})
    if field != "author" and agreements.count(False) >= _FEWEST:
        return tried  # an empty field is better than a wrong one
    has_own = all(value_of(page, tried) for page in pages)
    return tried if has_own and len({value_of(page, tried) for page in pages}) > 1 else habits


def _raw_comments(pages: Sequence[SamplePage], habits: Habits) -> Iterator[Draft]:
    for page in pages:
        if page.read(habits).comments:
            yield from draft_comments(page.source, Thread(page.source))
