"""flux mine"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from flux.cli import options
from flux.cli.declared import with_options
from flux.mine.filters import Filters
from flux.settings import Settings

DEFAULT = Settings()


@with_options(Filters)
def command(
    filters: Filters,
    sources: Annotated[
        list[str],
        Argument(
            metavar="WARC",
            help="WARC or ARC files, their URLs, lists such as warc.paths.gz, or folders.",
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="Where results go.")],
    only: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            callback=options.split_at_commas,
            help="Only these of blogs, structured, links, tables or plug-ins.",
        ),
    ] = None,
    worker: Annotated[
        list[str] | None, Option(metavar="FILE.py:NAME", help="Also run this worker of your own.")
    ] = None,
    *,
    endpoint: options.Endpoint = None,
    allow_private: options.AllowPrivate = False,
    keep_tdm_reserved: Annotated[
        bool, Option("--keep-tdm-reserved", help="Also mine pages reserved from data mining.")
    ] = False,
    encoding: options.Encoding = None,
    max_pause: options.MaxPause = DEFAULT.max_pause,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
) -> None:
    """Mine web archives for blogs, structured data, links, tables.

    Run it again to resume, or to filter the same archives in another way.
    """
    from flux.cli.terminal import progress_bars
    from flux.mine.run import mine_archives

    with progress_bars() as progress:
        report = mine_archives(
            sources,
            output,
            only=only or None,
            workers=worker or (),
            clean=filters.clean,
            max_domain_share=filters.max_domain_share,
            min_rank=filters.min_rank,
            entities=filters.entities,
            endpoint=endpoint,
            allow_private=allow_private,
            keep_tdm_reserved=keep_tdm_reserved,
            encoding=encoding,
            max_pause=max_pause,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if quiet:
        return
    for name, value in (*_summary(report), ("report", output / "report" / "index.html")):
        print(f"{name:<11} {value}")


def _summary(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    read = report["input"]
    yield "files", f"{read['files']:,} read, {len(read['failed']):,} failed"
    yield "responses", f"{read['responses']:,} read, {read['damaged'] + read['not_http']:,} damaged"
    if read["revisit"]:
        yield "revisits", f"{read['revisit']:,} passed over, since they repeat another response"
    if blogs := report.get("blogs"):
        yield "blogs", f"{blogs['blogs']:,}, with {blogs['posts']:,} posts"
    if structured := report.get("structured"):
        yield "quads", f"{structured['quads']:,} from {structured['pages']:,} pages"
    for kind, count in report.get("entities", {}).items():
        yield "entities", f"{count:,} of type {kind}"
    if links := report.get("links"):
        yield "links", f"{links['page']['edges']:,} among {links['host']['nodes']:,} hosts"
    if tables := report.get("tables"):
        yield "tables", f"{tables['relational']:,} relational"
    for name, counts in report["workers"].items():
        if "rows" in counts:
            yield name, f"{counts['rows']:,} rows"
        if "failed" in counts:
            yield name, f"failed on {counts['failed']:,} pages"
