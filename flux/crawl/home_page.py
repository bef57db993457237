"""What a blog's home page shows of the whole blog."""

import re
from typing import NamedTuple, Self

from detect.api import WPCOM_HOST
from detect.response import examine
from detect.urls import belongs_to, host_key
from detect.verdict import Verdict
from extract.lists import navigation
from extract.markup.document import Document
from flux.crawl.visit import Section, Visit
from flux.responses.capture import Capture
from flux.responses.opt_out import OptOut, read_opt_out

# How the plugins that can set noindex on a single post sign a page, in its comments or scripts.
_SEO_PLUGIN = re.compile(
    rb"Yoast SEO|Yoast WordPress SEO|All in One SEO|Rank Math|rank-math-schema|The SEO Framework"
    rb"|wp-seopress|slim-seo-schema|Squirrly SEO|SmartCrawl"
)


class HomePage(NamedTuple):
    """The facts from the home page that the routes need, kept without its large tree."""

    detection: Verdict  # the signs of WordPress, and where its API is
    links_parts: bool  # its theme is known to link to the later parts of a post
    is_static: bool  # it is a page, and lists no posts
    posts: dict[int, str]  # those that it shows, by id
    translations: dict[str, str]  # the home page of each other language
    opt_out: OptOut
    has_seo_plugin: bool

    @classmethod
    def of(cls, home: Capture, page: Document, blog: str) -> Self:
        return cls(
            examine(home.url, home.status, home.headers, home.body),
            navigation.surely_links_parts(page),
            "page" in page.classes,
            navigation.numbered_entries(page, home.url, blog),
            navigation.translations(page, home.url),
            read_opt_out(home, page),
            bool(_SEO_PLUGIN.search(home.body.partition(b"</head>")[0])),
        )

    @property
    def has_shared_api(self) -> bool:
        """Whether the blog has only the API that WordPress.com runs for blogs without plugins."""
        return host_key(self.detection.api_root or "") == WPCOM_HOST

    def editions(self, visit: Visit) -> list[Section]:
        """The blog's other languages that are to be read: those of `--lang`, or else all.

        The crawl state notes the choice, so that a wider `--lang` can reopen the blog later.
        """
        wanted = []
        visit.state.editions = {}
        for language, home in self.translations.items():
            if not belongs_to(home, visit.blog.url):
                visit.skip(home, "off_site", f"the blog in {language}; give this address as a seed")
                continue
            is_wanted = visit.settings.wants_language(language)
            visit.state.editions[language] = is_wanted
            if is_wanted:
                wanted.append(Section(home))
        return wanted
