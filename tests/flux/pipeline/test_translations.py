"""Plugins that serve all languages of a post under one id, with one thread of comments."""

import pytest

import flux
from tests.archives import write_warc
from tests.extract.pages import PROSE, URL, page
from tests.flux.pipeline.builds import build

HOME = "https://river.example/"
GERMAN = "<p>Wir sind heute am Fluss entlang gegangen und haben über den Garten gesprochen.</p>"
NOTICE = "<p>Nur deutsch.</p>"
THREAD = '<li id="comment-1" class="comment"><b class="fn">Ben</b><p>What a fine walk.</p></li>'


def translated(folder, english, german):
    def in_language(tag, **parts):
        shown = page(head='<meta name="generator" content="WordPress 4.9">', **parts)
        return f'<html lang="{tag}"' + shown[shown.index(">", shown.index("<html")) :]

    pages = {
        HOME: in_language("en", classes="home blog"),
        URL: in_language("en", text=english, comments=THREAD),
        URL.replace(HOME, f"{HOME}de/"): in_language("de", text=german, comments=THREAD),
    }
    return write_warc(folder / "blog.warc.gz", pages)


def comments(archive, min_words=1, keep_all=False, **settings):
    corpus = archive.parent / "corpus"
    build(archive, corpus, min_words=min_words, keep_all=keep_all, **settings)
    return {post.declared_language: len(post.comments) for post in flux.Corpus(corpus).posts()}


def test_translations_have_their_shared_comments_once(tmp_path):
    archive = translated(tmp_path, PROSE, GERMAN)

    assert comments(archive) == {"en": 1, "de": 0}
    assert comments(archive, lang=["de"]) == {"de": 1}
    assert comments(archive, keep_all=True) == {"en": 1, "de": 1}


def test_the_thread_stays_with_a_version_that_the_filters_keep(tmp_path):
    archive = translated(tmp_path, "<p>A walk by the river.</p>", GERMAN)

    assert comments(archive) == {"en": 1, "de": 0}
    assert comments(archive, min_words=10) == {"de": 1}


@pytest.mark.parametrize("lang", [[], ["de"]])
@pytest.mark.parametrize("notices", [("", ""), (NOTICE, ""), ("", NOTICE)])
def test_the_thread_outlasts_a_translation_that_shows_the_original(tmp_path, lang, notices):
    archive = translated(tmp_path, *(GERMAN + notice for notice in notices))

    assert list(comments(archive, lang=lang).values()) == [1]
