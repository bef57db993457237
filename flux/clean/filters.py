"""The filters that look at one post at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from extract.model import Drop, Post, prose
from flux.clean.licence import ANY, KINDS, is_licensed_as, parse_licence
from flux.errors import UsageError
from flux.responses.reservations import binding_reservation
from flux.responses.signals import SIGNALS, USES, matching
from flux.settings import Settings
from flux.text.language import check_language, normalise_language
from flux.text.words import count_words

MARKS = ("spam", "adult", "shop")
_LONG_WORD = 10  # characters


class Traits(NamedTuple):
    """The facts about a post that the filters use. They are stored, to filter without texts."""

    words: int
    dated: bool
    language: str | None
    licence: str | None
    marks: dict[str, str]
    tdm_reserved: bool
    gone: bool
    comment_words: int  # in all its comments; not in pingbacks and reactions
    signals: Sequence[str] = ()

    @classmethod
    def of(cls, post: Post, *, enough_words: int | None = None) -> Self:
        """The traits of `post`. To save time, words need only be counted up to `enough_words`."""
        words = (
            count_words(post.prose) if enough_words is None else _words_up_to(post, enough_words)
        )
        return cls(
            words=words,
            dated=post.date is not None,
            language=post.language,
            licence=post.licence,
            marks=dict(post.marks),
            tdm_reserved=post.tdm_reserved,
            gone=post.gone,
            comment_words=_comment_words(post, enough_words),
            signals=post.signals,
        )


def _comment_words(post: Post, enough: int | None) -> int:
    count = 0
    for comment in post.comments:
        if enough is not None and count >= enough:
            break
        if comment.type == "comment":
            count += count_words(comment.prose)
    return count


def _words_up_to(post: Post, enough: int) -> int:
    """The words in the post's opening if that has `enough`, and else those in the whole text."""
    size, opening = _LONG_WORD * enough, ""
    for paragraph in prose(post.body):
        opening += f"{paragraph}\n"
        if len(opening) > size:
            break
    count = count_words(opening[:size])
    return count if count >= enough else count_words(post.prose)


def judge(post: Post, settings: Settings) -> Post:
    """`post`, with `drop` set if a filter leaves it out. An earlier `drop` stands."""
    if post.drop:
        return post
    verdict = objection(Traits.of(post, enough_words=settings.min_words), settings)
    if verdict is None:
        return post
    drop, detail = verdict
    return replace(post, drop=drop, drop_detail=detail)


def objection(post: Traits, settings: Settings) -> tuple[Drop, str] | None:
    """The first reason to leave a post out, with its detail."""
    if reservation := binding_reservation(post.tdm_reserved, post.signals, settings):
        return Drop.OPTED_OUT, reservation
    if post.gone and settings.drop_gone:
        return Drop.GONE, "the blog has deleted it"
    if not settings.keep_all:
        verdict = _content_objection(post, settings)
        if verdict:
            return verdict
    if settings.licence and not (
        post.licence and any(is_licensed_as(post.licence, name) for name in settings.licence)
    ):
        return Drop.LICENCE, post.licence or "none stated"
    return None


def _content_objection(post: Traits, settings: Settings) -> tuple[Drop, str] | None:
    words = post.words + (post.comment_words if settings.keep_threads else 0)
    if words < settings.min_words:
        return Drop.SHORT, f"{words} of {settings.min_words} words"
    if not post.dated and not settings.keep_undated:
        return Drop.UNDATED, "no plausible date"
    if settings.lang and post.language not in map(normalise_language, settings.lang):
        return Drop.LANGUAGE, post.language or "not identified"
    for mark in MARKS:
        if mark in post.marks and mark in settings.drop_marked:
            return Drop.SPAM, f"{mark}: {post.marks[mark]}"
    return None


def check_filters(settings: Settings) -> None:
    """Raise `UsageError` for a value that no filter can work with."""
    for tag in settings.lang:
        check_language(tag)
    for name in settings.licence:
        if parse_licence(name)[0] not in (ANY, *KINDS):
            raise UsageError(f"--licence {name!r} is unknown. Use {', '.join(KINDS)} or {ANY}.")
    for mark in settings.drop_marked:
        if mark not in MARKS:
            raise UsageError(f"--drop-marked {mark!r} is unknown. Use {', '.join(MARKS)}.")
    for name in settings.drop_signal:
        if not matching(SIGNALS, [name]):
            choices = f"{', '.join(USES)}, noai, ban, a crawler such as CCBot, or any"
            raise UsageError(f"--drop-signal {name!r} is unknown. Use {choices}.")
