"""The blog, post or comment that a decision is about."""

from dataclasses import dataclass

from detect.urls import blog_key
from extract.model import Comment, Post
from flux.corpus.decisions import Scope
from flux.corpus.targets import CorpusTarget, TargetName, Targets
from flux.errors import UsageError


@dataclass(frozen=True, slots=True)
class Subject:
    """A target, in the terms in which a `Decision` records it."""

    scope: Scope
    target: str  # as in `Decision`
    url: str
    blog: str  # its key
    item: Post | Comment | None = None  # as readers see it; None for a blog or an excluded comment
    post: Post | None = None  # the subject itself, or the post that it is a comment on


def find_subject(targets: Targets, name: str) -> Subject:
    """The subject of a URL or id. Of several posts at one URL, that is the one that is kept."""
    found = targets.find(TargetName.parse(name))
    found = [each for each in found if each.post and not each.post.drop] or found
    subjects = [_subject(target) for target in found]
    if len(subjects) > 1:
        ids = ", ".join(subject.target for subject in subjects)
        raise UsageError(f"Several posts have the URL {name}. Give one of these ids: {ids}.")
    if found[0].is_removed:
        raise UsageError(f"The blog {found[0].blog} was removed from this corpus.")
    return subjects[0]


def _subject(target: CorpusTarget) -> Subject:
    blog, post, key = blog_key(target.blog), target.post, target.comment_key
    if not post:
        return Subject("blog", blog, target.blog, blog)
    if not key:
        return Subject("post", post.id or "", post.url or "", blog, post, post)
    anchor = f"#comment-{key[1:]}" if key.startswith("c") else ""
    return Subject("comment", f"{post.id}_{key}", f"{post.url}{anchor}", blog, target.comment, post)
