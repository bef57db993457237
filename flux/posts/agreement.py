"""Whether what a page gives for a field is what the API or a feed says."""

from datetime import UTC, datetime

from extract.fields.shown_dates import is_same_day
from extract.fields.titles import key
from extract.model import Post
from flux.posts.sample_page import Truth


def agrees(field: str, post: Post, truth: Truth) -> bool | None:
    """None if the truth is not known."""
    if field in ("categories", "tags"):
        return _terms_agree(field, post, truth)
    found, true = getattr(post, field) or "", getattr(truth, field)
    if not true:
        return None
    if field == "date":
        return is_day_of(found, true)
    return key(true) in map(key, (found, *post.authors) if field == "author" else (found,))


def is_day_of(found: str, true: str) -> bool:
    """Whether `found` names the day of the time `true`, on the blog's clock or in UTC."""
    if len(found) < 10:
        return False
    time = datetime.fromisoformat(true)
    if time.utcoffset() and found.endswith("+00:00"):
        true = time.astimezone(UTC).isoformat()
    return is_same_day(true, found)


def _terms_agree(field: str, post: Post, truth: Truth) -> bool | None:
    """A feed does not say where the categories end, but a post has at least one."""
    if not (terms := [key(term) for term in truth.terms]):
        return None
    categories, tags = set(map(key, post.categories)), set(map(key, post.tags))
    if not categories or categories != set(terms[: len(categories)]):
        return False if field == "categories" else None
    return field == "categories" or tags == set(terms[len(categories) :])
