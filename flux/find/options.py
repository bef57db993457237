"""What `flux find` and `find_blogs` are asked for."""

from dataclasses import dataclass, field
from typing import Any, Literal

from flux.options import OptionError, Options, coerce, declared, option, seed_option
from flux.settings import Settings

SourceName = Literal["crawls", "hostgraph", "links"]


def _setting(name: str) -> Any:
    """An option that means the same as in a build."""
    original = Settings.__dataclass_fields__[name]
    return field(default=original.default, metadata=original.metadata)


@dataclass(frozen=True, kw_only=True)
class BlogSearch(Options):
    """Which blogs are wanted, where they are looked for, and how politely."""

    lang: tuple[str, ...] = field(
        metadata=declared("The blogs' language, as in de; or de,en.", split_at=", ", metavar="CODE")
    )
    blogs: int = field(metadata=declared("How many blogs to find.", min=1))
    domain: str | None = option(
        None, "Only below this domain, as in wordpress.com or at.", metavar="NAME"
    )
    seed: int = seed_option()
    sources: tuple[str, ...] = option(
        ("crawls", "hostgraph", "links"), "Where to look.", split_at=",", metavar="NAMES"
    )
    crawl: tuple[str, ...] = option(
        (),
        "These crawls (CC-MAIN-2022-49) or years. Default: the newest that has the domain.",
        split_at=",",
        metavar="ID",
    )
    graph: str | None = option(
        None, "This host graph (cc-main-2026-apr-may-jun). Default: the newest.", metavar="ID"
    )
    restart: bool = option(False, "Do not resume an unfinished search.")

    endpoint: str | None = _setting("endpoint")
    delay: float = _setting("delay")
    shared_hosts: int = _setting("shared_hosts")
    timeout: float = _setting("timeout")
    max_pause: float = _setting("max_pause")
    contact: str | None = _setting("contact")
    allow_private: bool = _setting("allow_private")

    def __post_init__(self) -> None:
        super().__post_init__()
        options = self.options()
        if not self.lang:
            raise OptionError(options["lang"], "must name a language, as in de.")
        coerce("sources", self.sources, tuple[SourceName, ...])
        if not {"crawls", "hostgraph"} & set(self.sources):
            raise OptionError(options["sources"], "needs crawls or hostgraph to begin with.")
        for name, source in (("crawl", "crawls"), ("graph", "hostgraph")):
            if getattr(self, name) and source not in self.sources:
                raise OptionError(options[name], f"has no effect without the source {source}.")

    @property
    def settings(self) -> Settings:
        """How the blogs are asked."""
        shared = self.options().keys() & Settings.options().keys()
        return Settings(**{name: getattr(self, name) for name in shared})
