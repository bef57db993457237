"""flux harvest: find candidate URLs in web archives, search engines and dumps."""

from __future__ import annotations

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option, Typer

from flux.cli.declared import number
from flux.cli.help import Command
from flux.cli.options import (
    AllowPrivate,
    Contact,
    Encoding,
    Endpoint,
    Lang,
    Limit,
    Quiet,
    Seed,
    Since,
    Timeout,
    Until,
    split_at_commas,
)
from flux.errors import UsageError

if TYPE_CHECKING:
    from seeds.batch import Harvester
    from seeds.cdx import CdxFilter
    from seeds.service import Access

log = logging.getLogger(__name__)

command = Typer(no_args_is_help=True, help="Find URLs in web archives, search engines or dumps.")

PER_BLOG = 10
TIMEOUT = 120.0  # an index may search for a minute before its first byte

UrlPattern = Annotated[
    str, Argument(metavar="PATTERN", help="A domain, as in '*.at', or a prefix: 'example.org/*'.")
]
Raw = Annotated[bool, Option("--raw", help="Print URLs as found: no cleaning, no sampling.")]
PerBlog = Annotated[int, number("per_blog", int, "URLs to sample a blog; 0 keeps all.", min=0)]
Blocklists = Annotated[
    list[Path] | None,
    Option("--blocklist", metavar="FILE", help="Domains, URLs and words to drop. May be repeated."),
]
Resolve = Annotated[bool, Option("--resolve", help="Follow each URL's redirects and short links.")]
Restart = Annotated[bool, Option("--restart", help="Do not resume an unfinished harvest.")]
Pause = Annotated[
    float | None,
    number(
        "delay",
        float | None,
        "Pause between requests. Default: the service's rate.",
        min=0,
        max=86400,
        metavar="SECONDS",
    ),
]
Status = Annotated[
    int, number("status", int, "Only this HTTP status; 0 for any.", min=0, metavar="CODE")
]
MediaType = Annotated[
    str, Option("--type", metavar="TYPE", help="html, any, or a media type such as text/plain.")
]

# Each command declares the shared options for Typer; the functions at the end read them from the
# context.
# fmt: off


@command.command(cls=Command)
def commoncrawl(
    context: Context,
    pattern: UrlPattern,
    crawl: Annotated[
        list[str] | None,
        Option(metavar="ID", callback=split_at_commas, help="Crawls (CC-MAIN-2025-33) or years."),
    ] = None,
    newest: Annotated[
        int | None,
        number(
            "newest", int | None,
            "Else the newest N. Default: a crawl that has PATTERN.", min=1
        ),
    ] = None,
    bulk: Annotated[
        bool | None,
        Option(help="Read the index files, not the API. Default: for a TLD and *.wordpress.com."),
    ] = None,
    status: Status = 200, media_type: MediaType = "html", since: Since = None, until: Until = None,
    lang: Lang = None, endpoint: Endpoint = None,
    raw: Raw = False, limit: Limit = 0, per_blog: PerBlog = PER_BLOG, seed: Seed = 0,
    blocklist: Blocklists = None, resolve: Resolve = False, restart: Restart = False,
    delay: Pause = None, timeout: Timeout = TIMEOUT, contact: Contact = None,
    allow_private: AllowPrivate = False, encoding: Encoding = None, quiet: Quiet = False,
) -> None:
    """URLs in Common Crawl's index."""
    from flux.harvest.harvesting import as_usage_errors
    from seeds.cdx import Pattern
    from seeds.indexes import CommonCrawl

    with as_usage_errors():
        query = Pattern.parse(pattern), _selection(context.params, lang), crawl or (), newest, bulk
    access = _access(context.params)
    _print(CommonCrawl(access, *query), ("commoncrawl", access.endpoint, *query), context.params)


@command.command(cls=Command)
def hostgraph(
    context: Context,
    pattern: Annotated[str, Argument(metavar="PATTERN", help="A domain, as in '*.at'.")],
    graph: Annotated[
        str | None,
        Option(metavar="ID", help="As in cc-main-2026-apr-may-jun. Default: the newest graph."),
    ] = None,
    lang: Lang = None, endpoint: Endpoint = None,
    raw: Raw = False, limit: Limit = 0, per_blog: PerBlog = PER_BLOG, seed: Seed = 0,
    blocklist: Blocklists = None, resolve: Resolve = False, restart: Restart = False,
    delay: Pause = None, timeout: Timeout = TIMEOUT, contact: Contact = None,
    allow_private: AllowPrivate = False, encoding: Encoding = None, quiet: Quiet = False,
) -> None:
    """Hosts that Common Crawl has fetched, or has seen a link to."""
    from flux.harvest.harvesting import as_usage_errors
    from seeds.cdx import Pattern
    from seeds.hostgraph import GraphHarvester

    _without_language(lang, "the host graph")
    with as_usage_errors():
        query = Pattern.parse(pattern), graph
    access = _access(context.params)
    _print(GraphHarvester(access, *query), ("hostgraph", access.endpoint, *query), context.params)


@command.command(cls=Command)
def wayback(
    context: Context,
    pattern: UrlPattern,
    status: Status = 200, media_type: MediaType = "html", since: Since = None, until: Until = None,
    lang: Lang = None, endpoint: Endpoint = None,
    raw: Raw = False, limit: Limit = 0, per_blog: PerBlog = PER_BLOG, seed: Seed = 0,
    blocklist: Blocklists = None, resolve: Resolve = False, restart: Restart = False,
    delay: Pause = None, timeout: Timeout = TIMEOUT, contact: Contact = None,
    allow_private: AllowPrivate = False, encoding: Encoding = None, quiet: Quiet = False,
) -> None:
    """URLs in the Internet Archive's Wayback Machine."""
    from flux.harvest.harvesting import as_usage_errors
    from seeds.cdx import Pattern
    from seeds.indexes import Wayback

    _without_language(lang, "the Internet Archive")
    with as_usage_errors():
        query = Pattern.parse(pattern), _selection(context.params, None)
    access = _access(context.params)
    harvester = Wayback(access, *query, limit or None)
    _print(harvester, ("wayback", access.endpoint, *query), context.params)


@command.command(cls=Command)
def searx(
    context: Context,
    endpoint: Annotated[str, Option(metavar="BASE", help="Your Searx or SearXNG instance.")],
    words: Annotated[Path, Option(metavar="FILE", help="Seed words, one on each line.")],
    queries: Annotated[int, number("queries", int, "Queries to make.", min=1)] = 10,
    tuple_size: Annotated[int, number("tuple_size", int, "Words in a query.", min=1)] = 3,
    pages: Annotated[int, number("pages", int, "Result pages a query, at most.", min=1)] = 10,
    engines: Annotated[
        list[str] | None,
        Option(metavar="NAMES", callback=split_at_commas, help="Only these, with commas."),
    ] = None,
    fixed: Annotated[
        str, Option(metavar="TEXT", help="Add this to every query, as in site:wordpress.com.")
    ] = "",
    lang: Lang = None,
    raw: Raw = False, limit: Limit = 0, per_blog: PerBlog = PER_BLOG, seed: Seed = 0,
    blocklist: Blocklists = None, resolve: Resolve = False, restart: Restart = False,
    delay: Pause = None, timeout: Timeout = TIMEOUT, contact: Contact = None,
    allow_private: AllowPrivate = False, encoding: Encoding = None, quiet: Quiet = False,
) -> None:
    """Search results for random tuples of seed words."""
    from flux.harvest.harvesting import as_usage_errors
    from seeds.searx import Searx, make_queries, read_words

    with as_usage_errors():
        terms = read_words(words, encoding)
        search = make_queries(terms, tuple_size, queries, seed, fixed), lang or (), pages
    access = _access(context.params)
    harvester = Searx(access, *search, list(filter(None, engines or ())))
    _print(harvester, ("searx", access.endpoint, *search), context.params)


@command.command(cls=Command)
def dump(
    context: Context,
    files: Annotated[list[Path], Argument(metavar="FILE", help="Files; - is standard input.")],
    lang: Lang = None,
    raw: Raw = False, limit: Limit = 0, per_blog: PerBlog = PER_BLOG, seed: Seed = 0,
    blocklist: Blocklists = None, resolve: Resolve = False, restart: Restart = False,
    delay: Pause = None, timeout: Timeout = TIMEOUT, contact: Contact = None,
    allow_private: AllowPrivate = False, encoding: Encoding = None, quiet: Quiet = False,
) -> None:
    """Every URL in text, HTML, XML, SQL, CDX or WARC files."""
    from flux.harvest.warc_text import archive_texts
    from seeds.dumps import Dumps

    _without_language(lang, "a dump")
    identity = _identity_of(files)
    identity = identity and (*identity, encoding)
    _print(Dumps(files, archive_texts, encoding), identity, context.params)

# fmt: on


def _identity_of(files: list[Path]) -> tuple[object, ...] | None:
    """What tells that these are still the same files. A pipe never is."""
    for path in files:
        if str(path) != "-" and (path.is_dir() or not path.exists()):
            cause = "is a folder: name its files" if path.is_dir() else "does not exist"
            raise UsageError(f"{path} {cause}.")
    if not all(path.is_file() and str(path) != "-" for path in files):
        return None
    return tuple((str(p.resolve()), p.stat().st_size, p.stat().st_mtime_ns) for p in files)


def _without_language(lang: list[str] | None, source: str) -> None:
    if lang:
        log.warning("--lang has no effect: %s states no languages. Give it to flux build.", source)


def _selection(options: dict[str, Any], lang: list[str] | None) -> CdxFilter:
    from flux.text.language import language_codes
    from seeds.cdx import HTML, CdxFilter, timestamp_digits

    since, until = (timestamp_digits(d) if d else "" for d in (options["since"], options["until"]))
    if until and since[: len(until)] > until:
        raise UsageError("--since is later than --until.")
    name = options["media_type"].lower()
    if "/" not in name and name not in ("html", "any"):
        raise UsageError(f"--type {name} is not html, any, or a media type such as text/plain.")
    return CdxFilter(
        status=options["status"] or None,
        media_types={"html": HTML, "any": ()}.get(name, (name,)),
        languages=tuple(code for tag in lang or () for code in language_codes(tag)),
        since=since,
        until=until,
    )


def _access(options: dict[str, Any]) -> Access:
    from flux.harvest.access import access_to

    return access_to(options["endpoint"], options["contact"], options["timeout"], options["delay"])


def _print(
    harvester: Harvester, identity: tuple[object, ...] | None, options: dict[str, Any]
) -> None:
    from flux.harvest.harvesting import Harvest, as_usage_errors
    from flux.settings import Settings
    from seeds.collect import HarvestOptions
    from seeds.spam import Blocklist

    if options["raw"] and (options["resolve"] or options["blocklist"]):
        raise UsageError("--raw skips cleaning, so it cannot have --resolve or --blocklist.")
    with as_usage_errors():
        choices = HarvestOptions(
            raw=options["raw"],
            limit=options["limit"] or None,
            per_blog=options["per_blog"] or None,
            seed=options["seed"],
            blocklist=Blocklist(options["blocklist"] or (), options["encoding"]),
        )
    names = ("delay", "timeout", "contact", "allow_private")
    settings = Settings(**{name: options[name] for name in names if options[name] is not None})
    harvest = Harvest(
        harvester=harvester,
        identity=identity,
        options=choices,
        resolve=settings if options["resolve"] else None,
        restart=options["restart"],
    )
    sys.stdout.writelines(f"{url}\n" for url in harvest.urls())
