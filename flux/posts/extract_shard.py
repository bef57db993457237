"""The task that extracts the posts of one shard's blogs, where the archive or flux has changed."""

import logging
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urljoin

from extract.redact import Removed
from flux.posts.blog_captures import BlogCaptures, site_file
from flux.posts.blog_profile import BlogContext
from flux.posts.fingerprint import fingerprint
from flux.posts.outline_store import OutlineStore
from flux.posts.packing import GarbledPiece
from flux.posts.pieces import PieceStore, skip_on_error
from flux.posts.remake import remake
from flux.posts.shared_comments import ThreadChoice
from flux.responses.opt_out import read_tdmrep, tdmrep_url
from flux.responses.robots import Robots, read_robots
from flux.store.captures import CaptureStore
from flux.store.erase import erase_removed
from flux.store.extraction_tables import forget_extraction
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore
from flux.store.shard import Shard
from flux.store.state import Blog, BlogState, Skip, State

log = logging.getLogger(__name__)


def extract_shard(corpus_path: Path, number: int) -> None:
    corpus = CorpusFolder(corpus_path)
    with Shard(corpus, number) as shard:
        erase_removed(shard)
        blogs = list(shard.state.blogs())
        if not blogs:
            return
        wanted = {blog.url: blog for blog in blogs if blog.state != BlogState.REMOVED}
        with PostStore(corpus.posts_path(number), write=True) as store:
            for stale in store.stamps().keys() - wanted.keys():
                store.remove_blog(stale)
            extractor = BlogExtractor(corpus, shard.state, shard.captures, store)
            for blog in wanted.values():
                extractor.extract(blog, shard.checkpoint)


def extraction_method(corpus: CorpusFolder) -> str:
    """A string that changes with the code, the settings or the rules that posts are made by."""
    return f"{_reading_method(corpus)} {ThreadChoice.of(corpus.settings)}"


def _reading_method(corpus: CorpusFolder) -> str:
    """The part of `extraction_method` at whose change all captures are read again."""
    settings = corpus.settings
    return fingerprint(str((settings.keep_template, settings.post_types)), *corpus.rule_texts())


class BlogExtractor:
    """Brings a blog's posts up to date with its captures, redoing only what has changed."""

    def __init__(
        self, corpus: CorpusFolder, state: State, archive: CaptureStore, store: PostStore
    ) -> None:
        self._state, self._archive, self._store = state, archive, store
        self._settings = corpus.settings
        self._rules = corpus.rule_texts()
        self._method, self._reading_method = extraction_method(corpus), _reading_method(corpus)
        self._stamps = store.stamps()

    def extract(self, blog: Blog, checkpoint: Callable[[], None]) -> None:
        """Make the blog's posts, and record its skips in the state, which `checkpoint` commits."""
        stamp = self._stamp(blog)
        if self._stamps.get(blog.url) == stamp:
            return
        errors: list[Skip] = []
        with skip_on_error(blog.url, errors), self._store.database:
            try:
                skips = self.make_posts(blog)
            except GarbledPiece:
                log.warning("%s is damaged. %s is extracted again.", self._store.path, blog.url)
                skips = self.make_posts(blog, anew=True)
            self._state.replace_skips(blog.key, "extract", skips)
            checkpoint()  # before the stamp says that there is nothing left to do
            self._store.set_stamp(blog.url, stamp)
        self._state.add_skips(blog.key, "extract", errors)
        if errors:  # so that the next run tries again
            with self._store.database:
                self._store.set_stamp(blog.url, "")

    def _stamp(self, blog: Blog) -> str:
        """A string that changes with anything that the blog's posts are made from."""
        site_files = [self._archive.latest(url) for url in _site_urls(blog)]
        numbers = (
            *(entry.id if entry else 0 for entry in site_files),
            len(self._inner_blogs(blog)),
            len(self._state.removals(blog.key)),
        )
        return f"{self._archive.stamp(blog.key)}:{self._method}:{numbers}"

    def make_posts(self, blog: Blog, *, anew: bool = False) -> list[Skip]:
        """Update the blog's posts in the store, and return what was skipped.

        This only reads the state, so it can run during a crawl. The blog's stamp is left empty,
        which means unfinished. `anew` reads every capture again.
        """
        store, archive, state = self._store, self._archive, self._state
        pieces, outlines = PieceStore(store, blog.url), OutlineStore(store, blog.url)
        if anew or blog.url not in self._stamps or pieces.recall("method") != self._reading_method:
            forget_extraction(store.database, blog.url)
            pieces.remember("method", self._reading_method)
        store.set_stamp(blog.url, "")
        pieces.mark_pending(outlines.without_post())

        robots_txt, tdmrep = (site_file(archive, url) for url in _site_urls(blog))
        robots = robots_txt and read_robots(robots_txt)
        tdm_rules = read_tdmrep(tdmrep) if tdmrep else ()
        BlogCaptures(archive, pieces).catch_up(
            self._inner_blogs(blog), self._rules, tdm_rules, self._settings.post_types
        )
        removed = Removed.of(state.removals(blog.key))
        context = BlogContext(
            pieces,
            robots if isinstance(robots, Robots) else Robots(),
            tdm_rules,
            removed,
            ThreadChoice.of(self._settings),
        )
        context.mark_changes_pending(outlines)
        remake(pieces, outlines, context, self._settings)

        skips = [*pieces.all_of(Skip), *outlines.skips()]
        if blog.first_visit:  # a crawl asks for listings on purpose
            skips = [skip for skip in skips if skip.reason != "listing"]
        return skips

    def _inner_blogs(self, blog: Blog) -> list[str]:
        """The other blogs that lie in folders of this one."""
        return [inner.url for inner in self._state.blogs_within(blog)]


def _site_urls(blog: Blog) -> tuple[str, str]:
    """The URLs of robots.txt and tdmrep.json, in which a site states its opt-outs."""
    return urljoin(blog.url, "/robots.txt"), tdmrep_url(blog.url)
