"""Everything that can be set for a build. Each name is also an option and a key of a recipe."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """How a corpus is downloaded, and which posts it keeps."""

    name: str = "flux corpus"

    # Downloading
    delay: float = 1.0  # seconds between two requests to a host
    shared_hosts: int = 10  # an address or platform gets at most the requests of so many hosts
    timeout: float = 30.0  # seconds for a whole request
    contact: str | None = None
    allow_private: bool = False
    max_pages: int = 50_000  # requests for one blog in one visit
    origins: tuple[str, ...] = ("live",)  # tried in order: live, commoncrawl, wayback
    endpoint: str | None = None  # replaces the origin of the archive or of WordPress.com's API
    follow_links: int = 0
    wpcom_api: bool = False
    keep_tdm_reserved: bool = False

    # Extraction
    rules: tuple[str, ...] = ()  # TOML files with further XPath rules
    keep_template: bool = False

    # Filters
    keep_all: bool = False  # no filter for length, date, language, spam or duplicates
    lang: tuple[str, ...] = ()
    min_words: int = 20
    keep_undated: bool = False
    keep_duplicates: bool = False
    similarity: float = 0.8  # from which two posts are near-duplicates; 1 turns that filter off
    drop_marked: tuple[str, ...] = ("spam",)  # of spam, adult and shop
    drop_gone: bool = False
    licence: tuple[str, ...] = ()
    max_posts_per_blog: int | None = None
    sample: int | None = None  # posts in the whole corpus
    seed: int = 0
