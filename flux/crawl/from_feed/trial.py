"""Whether a blog's feed and listings give the records that its pages give, tried on samples."""

from dataclasses import replace

from detect.urls import url_key
from extract.lists import navigation
from extract.lists.feed_posts import OF_THE_BLOG, NotedPost, noted_fields
from extract.markup.document import Document
from extract.model import Post
from extract.page import extract_document
from flux.crawl.from_feed.candidates import UNKNOWN, FeedCandidate, text_hash
from flux.responses.capture import Capture
from flux.responses.opt_out import OptOut, read_opt_out

MIN_SAMPLES = 5

_COMPARED = (
    "post_id", "post_type", "title", "categories", "tags", "trackback_url", "reblog_of", "drop",
    *OF_THE_BLOG,
)  # fmt: skip


class FeedTrial:
    """Learns from sample pages which of a blog's posts the feed gives faithfully.

    A trait is a feature that a theme or plugin may treat specially, such as an author, a category
    or an HTML class. A sample that agrees with its feed entry proves all its traits. A sample that
    differs refutes those of its traits that were not yet proven. If it has no such trait, nothing
    explains the difference, and the trial fails for the whole blog.

    A post may be taken from the feed only if all its traits are proven and none is refuted.
    """

    def __init__(self, opt_out: OptOut) -> None:
        """`opt_out` is that of the home page."""
        self._opt_out = opt_out
        self._proven: set[str] = set()
        self._refuted: set[str] = set()
        self._date_forms: dict[str, list[int]] = {}  # positions in `FeedCandidate.date_forms`
        self._blog_fields: dict[str, str | None] = {}
        self.agreed = 0  # samples
        self.has_failed = False  # no post of this blog may be taken from the feed
        self.multipart: set[str] = set()  # the keys of the samples that link to further parts

    def compare(self, candidate: FeedCandidate, capture: Capture, page: Document) -> None:
        """Compare a sample's page with what feed and listing say, and draw the consequences."""
        post = extract_document(page, capture.url)
        if ("part", 2) in navigation.further_pages(page, capture.url):
            self.multipart.add(url_key(candidate.noted.link))
        has_unstated_comments = not candidate.entry.comments and (
            post.comments or post.comments_stated
        )
        if has_unstated_comments or read_opt_out(capture, page) != self._opt_out:
            self.has_failed = True  # nothing in a feed or listing tells which other posts do so
            return
        blog_fields = self._blog_fields or {name: getattr(post, name) for name in OF_THE_BLOG}
        date_forms = self._matching_date_forms(candidate, post)
        if all(date_forms.values()) and _agrees(post, candidate, blog_fields):
            self.agreed += 1
            self._proven |= candidate.traits
            self._date_forms, self._blog_fields = date_forms, blog_fields
        elif self.agreed and self.has_unproven_trait(candidate):
            self._refuted |= candidate.traits - self._proven
        else:
            self.has_failed = True

    def _matching_date_forms(self, candidate: FeedCandidate, post: Post) -> dict[str, list[int]]:
        """For each date field, the forms that fit this page and all agreeing pages before it."""
        matching = {}
        for field, values in candidate.date_forms.items():
            shown = getattr(post, field)
            has_earlier_sample = field in self._date_forms
            possible = self._date_forms.get(field, range(len(values)))
            # An unknown value cannot establish a form, but does not refute an established one.
            matching[field] = [
                form
                for form in possible
                if values[form] == shown or (values[form] == UNKNOWN and has_earlier_sample)
            ]
        return matching

    def has_unproven_trait(self, candidate: FeedCandidate) -> bool:
        return not candidate.traits <= self._proven

    def is_refuted(self, candidate: FeedCandidate) -> bool:
        return not self._refuted.isdisjoint(candidate.traits)

    def noted(self, candidate: FeedCandidate) -> NotedPost | None:
        """The candidate's entry for the feed note; None if the post needs its page."""
        dates = {
            field: candidate.date_forms[field][forms[0]]
            for field, forms in self._date_forms.items()
        }
        if (
            self.has_unproven_trait(candidate)
            or self.is_refuted(candidate)
            or UNKNOWN in dates.values()
        ):
            return None
        return replace(candidate.noted, **dates, **self._blog_fields)  # type: ignore[arg-type]


def _agrees(page: Post, candidate: FeedCandidate, blog_fields: dict[str, str | None]) -> bool:
    """Whether feed and listing give the same record as the page, apart from its dates."""
    entry = candidate.entry
    fields = noted_fields(candidate.noted, entry.terms) | blog_fields
    from_feed = replace(entry.post, **fields)  # type: ignore[arg-type]
    if any(getattr(page, name) != getattr(from_feed, name) for name in _COMPARED):
        return False
    if page.author not in (None, from_feed.author):  # a page without an author gets the feed's
        return False
    page_keys = {url_key(url or "") for url in (page.url, page.canonical_url or page.url)}
    return text_hash(page) == entry.text_hash and page_keys == {url_key(from_feed.url or "")}
