"""Whether a blog's feed and listings give the records that its pages give, tried on samples."""

from dataclasses import replace

from detect.urls import url_key
from extract.lists import navigation
from extract.lists.feed_posts import OF_THE_BLOG, NotedPost, noted_fields
from extract.markup.document import Document
from extract.model import Post
from extract.page import extract_document
from flux.crawl.feed_drafts import UNKNOWN, PostDraft, text_hash
from flux.responses.capture import Capture
from flux.responses.opt_out import OptOut, read_opt_out

FEWEST_SAMPLES = 5

_COMPARED = (
    "post_id", "post_type", "title", "categories", "tags", "trackback_url", "reblog_of", "drop",
    *OF_THE_BLOG,
)  # fmt: skip


class FeedTrial:
    """A post can do without its page only if each of its traits has been on a page that agreed.

    A page that differs rules out the traits that were new in it, or if there are none, the blog.
    """

    def __init__(self, opt_out: OptOut) -> None:
        """`opt_out` is that of the home page."""
        self._opt_out = opt_out
        self._proven: set[str] = set()
        self._refuted: set[str] = set()
        self._forms: dict[str, list[int]] = {}  # of each date, those that all samples have
        self._of_the_blog: dict[str, str | None] = {}
        self.agreed = 0
        self.has_failed = False
        self.in_parts: set[str] = set()  # the keys of the samples that link to further parts

    def compare(self, draft: PostDraft, capture: Capture, page: Document) -> None:
        post = extract_document(page, capture.url)
        if ("part", 2) in navigation.further_pages(page, capture.url):
            self.in_parts.add(url_key(draft.noted.link))
        has_unstated = not draft.entry.comments and (post.comments or post.comments_stated)
        if has_unstated or read_opt_out(capture, page) != self._opt_out:
            self.has_failed = True  # nothing in a feed or listing tells which other posts do so
            return
        of_the_blog = self._of_the_blog or {name: getattr(post, name) for name in OF_THE_BLOG}
        forms = {
            field: [
                form
                for form in self._forms.get(field, range(len(values)))
                if values[form] == getattr(post, field)
                or (values[form] == UNKNOWN and field in self._forms)
            ]
            for field, values in draft.forms.items()
        }
        if all(forms.values()) and _is_alike(post, draft, of_the_blog):
            self.agreed += 1
            self._proven |= draft.traits
            self._forms, self._of_the_blog = forms, of_the_blog
        elif self.agreed and self.is_new(draft):
            self._refuted |= draft.traits - self._proven
        else:
            self.has_failed = True

    def is_new(self, draft: PostDraft) -> bool:
        return not draft.traits <= self._proven

    def is_refuted(self, draft: PostDraft) -> bool:
        return not self._refuted.isdisjoint(draft.traits)

    def noted(self, draft: PostDraft) -> NotedPost | None:
        """None if the post needs its page."""
        dates = {field: draft.forms[field][forms[0]] for field, forms in self._forms.items()}
        if self.is_new(draft) or self.is_refuted(draft) or UNKNOWN in dates.values():
            return None
        return replace(draft.noted, **dates, **self._of_the_blog)  # type: ignore[arg-type]


def _is_alike(page: Post, draft: PostDraft, of_the_blog: dict[str, str | None]) -> bool:
    """A page without an author gets the feed's anyway."""
    entry = draft.entry
    fields = noted_fields(draft.noted, entry.terms) | of_the_blog
    told = replace(entry.post, **fields)  # type: ignore[arg-type]
    return (
        all(getattr(page, name) == getattr(told, name) for name in _COMPARED)
        and page.author in (None, told.author)
        and text_hash(page) == entry.text
        and {url_key(url or "") for url in (page.url, page.canonical_url or page.url)}
        == {url_key(told.url or "")}
    )
