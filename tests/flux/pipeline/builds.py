"""Building in this process, and reading what came of it."""

from extract.record import to_record
from flux import Corpus
from flux.corpus.census import blog_summaries
from flux.pipeline.build import build_corpus
from flux.settings import Settings

LOCAL = {"allow_private": True, "delay": 0, "keep_all": True, "timeout": 60}
OPTIONS = ("--allow-private", "--delay", "0", "--keep-all")


def build(sources, folder, *, jobs=1, retry=False, scheduler=None, **settings):
    """With just these settings, whatever the corpus had before."""
    settings = Settings(**LOCAL | settings)
    return build_corpus(
        sources, folder, settings, jobs=jobs, retry=retry, scheduler=scheduler, reset="all"
    )


def records(folder, *, dropped=False):
    return [to_record(post) for post in Corpus(folder).posts(dropped=dropped)]


def by_title(folder, *, dropped=False):
    return {record["title"]: record for record in records(folder, dropped=dropped)}


def only_blog(folder):
    [blog] = blog_summaries(Corpus(folder))
    return blog


def tei_files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("tei/**/*.xml")}


def targets(blog):
    return [request.target for request in blog.requests()]
