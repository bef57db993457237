"""Plugins that serve all languages of a post under one id, with one thread of comments."""

import flux
from tests.archives import write_warc
from tests.extract.pages import PROSE, URL, page
from tests.flux.pipeline.builds import build

HOME = "https://river.example/"
GERMAN = "<p>Wir sind heute am Fluss entlang gegangen und haben über den Garten gesprochen.</p>"
THREAD = '<li id="comment-1" class="comment"><b class="fn">Ben</b><p>What a fine walk.</p></li>'


def test_translations_have_their_shared_comments_once(tmp_path):
    def in_language(tag, **parts):
        shown = page(head='<meta name="generator" content="WordPress 4.9">', **parts)
        return f'<html lang="{tag}"' + shown[shown.index(">", shown.index("<html")) :]

    pages = {
        HOME: in_language("en", classes="home blog"),
        URL: in_language("en", text=PROSE, comments=THREAD),
        URL.replace(HOME, f"{HOME}de/"): in_language("de", text=GERMAN, comments=THREAD),
    }
    archive = write_warc(tmp_path / "blog.warc.gz", pages)

    def comments(keep_all=False, **settings):
        build(archive, tmp_path / "corpus", min_words=1, keep_all=keep_all, **settings)
        posts = flux.Corpus(tmp_path / "corpus").posts()
        return {post.declared_language: len(post.comments) for post in posts}

    assert comments() == {"en": 1, "de": 0}
    assert comments(lang=["de"]) == {"de": 1}
    assert comments(keep_all=True) == {"en": 1, "de": 1}
