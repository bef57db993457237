"""Everything that can be set for a build. Each name is also an option and a key of a recipe."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from detect.post_types import is_custom_type, is_wanted
from flux.creators import Creator
from flux.errors import UsageError
from flux.lines import printable
from flux.options import Options, coerce, hint, option, seed_option

ORIGINS = ("live", "commoncrawl", "wayback")

_UNDONE_BY_KEEP_ALL = {"lang", "min_words", "similarity", "drop_marked"}


def _words(default: tuple[str, ...], help: str, **details: Any) -> tuple[str, ...]:
    """A list that can be typed with commas, and emptied with the word none."""
    return option(default, help, **{"split_at": ",", "none": "none", "metavar": "NAME"} | details)


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """How a corpus is downloaded, and which posts it keeps. Bad values raise `UsageError`.

    Given to an existing corpus, it changes only the settings that were named when it was made.
    """

    # Citing
    name: str = option(
        "flux corpus", "The corpus's name, for TEI and the report.", label="Name of the corpus"
    )
    creators: tuple[str, ...] = option(
        (),
        "Who made the corpus, as 'Family, Given; ORCID; Affiliation'.",
        spelling="creator",
        label="Creators, one on each line",
        example="Family, Given; ORCID; Affiliation",
    )
    corpus_version: str | None = option(
        None, "The version to cite.", label="Version", example="1.0"
    )
    description: str | None = option(None, "What the corpus is, and is for.")
    corpus_licence: str | None = option(
        None,
        "Under which you publish the corpus, as in CC-BY-4.0.",
        metavar="NAME",
        label="Licence of the collection",
        example="CC-BY-4.0",
    )

    # Downloading
    delay: float = option(
        1.0,
        "Pause between two requests to a host.",
        min=0,
        max=86_400,
        metavar="SECONDS",
        label="Seconds between two requests to a host",
    )
    shared_hosts: int = option(
        10,
        "An address or platform gets the requests of N hosts at most.",
        min=1,
        label="Hosts at once on a platform",
    )
    timeout: float = option(
        30.0,
        "Time allowed for a whole request.",
        min=0.001,
        max=10**9,
        metavar="SECONDS",
        label="Seconds allowed for a request",
    )
    max_pause: float = option(
        300.0,
        "Wait so long for a platform or archive that refuses.",
        min=0,
        metavar="SECONDS",
        label="Seconds to wait after a refusal",
    )
    contact: str | None = option(
        None,
        "Your e-mail address or web page, for the User-Agent.",
        metavar="ADDRESS",
        label="Your e-mail, which blogs see",
        example="you@example.org",
    )
    allow_private: bool = option(
        False,
        "Also connect to loopback and private addresses.",
        label="Also connect to this computer and to private networks",
    )
    max_pages: int = option(
        50_000, "Park a blog after N pages in one visit.", min=1, label="Most pages in a visit"
    )
    origins: tuple[str, ...] = _words(
        ("live",),
        "Where to get posts, in order: live, commoncrawl, wayback.",
        spelling="from",
        metavar="PLACE",
        label="Get posts from",
        none=None,
    )
    endpoint: str | None = option(
        None, "Use this origin in place of the service's own.", metavar="BASE"
    )
    follow_links: int = option(0, "Add the blogs that kept posts link to, for N rounds.", min=0)
    post_types: tuple[str, ...] = _words(
        (), "Also collect these custom post types, as in recipe,review; or all."
    )
    wpcom_api: bool = option(
        False, "Use WordPress.com's API for its blogs.", label="WordPress.com's API"
    )
    all_pages: bool = option(False, "Without an API, fetch every page, even if the feed would do.")
    all_blogs: bool = option(
        False,
        "Download a blog even if samples show no post in --lang.",
        label="Blogs in all languages",
    )
    keep_tdm_reserved: bool = option(
        False,
        "Keep and mark posts reserved from text and data mining.",
        label="Keep reserved posts",
    )

    # Extraction
    rules: tuple[str, ...] = option((), "Further XPath rules, in TOML.", metavar="FILE")
    keep_template: bool = option(False, "Keep blocks that recur in a blog's posts.")

    # Filters
    keep_all: bool = option(False, "No filter for length, date, language, spam or duplicates.")
    lang: tuple[str, ...] = _words(
        (),
        "Only these languages, as in de,en.",
        split_at=", ",
        metavar="CODE",
        label="Languages to keep",
        example="all; or de, en",
    )
    min_words: int = option(
        20, "Drop posts with fewer words.", min=0, label="Least words in a post"
    )
    keep_threads: bool = option(False, "Count a post's comments towards --min-words.")
    keep_undated: bool = option(False, "Keep posts without a date.")
    keep_duplicates: bool = option(False, "Keep copies of other posts.")
    # Below 0.3, unrelated texts on one subject begin to match.
    similarity: float = option(
        0.6,
        "Drop posts at least this like an earlier one; 1 for none.",
        min=0.3,
        max=1,
        metavar="SHARE",
    )
    drop_marked: tuple[str, ...] = _words(
        ("spam",), "Drop sites marked spam, adult or shop; or none.", metavar="MARK"
    )
    drop_gone: bool = option(
        True,
        "Drop the posts that their authors have deleted or made private, or keep them.",
        opposite="keep-gone",
    )
    drop_signal: tuple[str, ...] = _words(
        (), "Drop posts whose site signals this to others, as in ai-train,CCBot; or any, or none."
    )
    licence: tuple[str, ...] = _words(
        (), "Only these Creative Commons licences, as in by,by-sa; or any.", none=None
    )
    max_posts_per_blog: int | None = option(None, "Keep a random N posts of larger blogs.", min=1)
    sample: int | None = option(None, "Keep a random N posts in all.", min=1)
    balance: str | None = option(
        None, "Draw the sample evenly over year, blog or another column.", metavar="COLUMN"
    )
    seed: int = seed_option()

    # The names that this instance was made with. As a ClassVar it is neither stored nor compared.
    _given: ClassVar[tuple[str, ...]]

    def __new__(cls, **values: Any) -> Self:
        settings = super().__new__(cls)
        object.__setattr__(settings, "_given", tuple(values))
        return settings

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in self.as_values().items():
            text = "".join(value) if name == "creators" else value
            if isinstance(text, str) and printable(text) != text:
                raise UsageError(f"{name} holds a control character, or is not Unicode.")
        for name in (name for name in self.post_types if not is_custom_type(name)):
            if name != "post":
                raise UsageError(
                    f"{name!r} is no custom post type. `flux status` names a corpus's."
                )
        for creator in self.creators:
            Creator.parse(creator)
        for origin in self.origins or ("",):
            if origin not in ORIGINS:
                raise UsageError(
                    f"{origin!r} is no place to get posts from.{hint(origin, ORIGINS)}"
                )

    @property
    def needs_pages(self) -> bool:
        """Whether each post without an API needs its page. The user's rules are meant for pages."""
        return self.all_pages or bool(self.rules)

    @property
    def leaves_other_languages(self) -> bool:
        """Whether a blog is sampled before its download, and left if it is not in `lang`."""
        return bool(self.lang) and not (self.all_blogs or self.keep_all)

    def wants_language(self, code: str) -> bool:
        return not self.lang or code in (name.lower().partition("-")[0] for name in self.lang)

    def wants_type(self, name: str) -> bool:
        """Whether items of this WordPress post type belong into the corpus."""
        return is_wanted(name, self.post_types)

    def given(self) -> dict[str, Any]:
        """The settings that were named when these were made, even if with their defaults."""
        return {name: getattr(self, name) for name in self._given}

    def changed(self, changes: "Settings | None", reset: str | Iterable[str] = ()) -> Self:
        """These settings, with those in `reset` at their defaults, and then those in `changes`.

        A filter that is asked for ends `keep_all`, under which it would have no effect.
        """
        given = changes.given() if changes else {}
        if given.keys() & _UNDONE_BY_KEEP_ALL:
            given.setdefault("keep_all", False)
        words = coerce("reset", reset, tuple[str, ...])
        taken_back = [self.option_called(word)[0] for word in words if word != "all"]
        if "all" in words:
            taken_back = list(self.options().values())
        defaults = {each.name: each.default for each in taken_back}
        return type(self)(**self.given() | defaults | given)

    @classmethod
    def from_stored(cls, values: Mapping[str, Any]) -> Self:
        """All the settings of a corpus: one that a file leaves out is given as its default."""
        return replace(cls.from_values(values))
