import csv
from dataclasses import replace

import pytest

from extract.model import Drop
from flux.corpus.texts.selection import Selection
from flux.errors import UsageError
from flux.export.differences import DIFFERENCES, compare
from flux.export.formats import export_corpus
from flux.export.manifest import is_manifest, read_manifest
from flux.settings import Settings
from tests.flux.export.corpora import (
    GARDEN,
    POSTS,
    RIVER,
    ROSES,
    body,
    comment,
    corpus_of,
    exported,
    post,
)


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    private = {"contact": "me@mail.example", "rules": ("/home/me/r.toml",), "allow_private": True}
    corpus = corpus_of(tmp_path_factory.mktemp("c"), POSTS, lang=("de",), sample=9, **private)
    return exported(corpus, "manifest")


def saved(folder, text, encoding="utf-8"):
    (folder / "manifest.jsonl").write_bytes(text.encode(encoding))
    return folder / "manifest.jsonl"


def test_a_manifest_holds_neither_text_nor_private_settings(text):
    for private in ("Nebel", "Annegret", "me@", "/home", "allow_private", "warc/"):
        assert private not in text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reading(text, tmp_path, encoding):
    manifest = read_manifest(saved(tmp_path, "\n" + text.replace("\n", "\r\n\r\n"), encoding))
    assert manifest.settings == Settings(lang=("de",), sample=9)
    assert sorted(manifest.blogs()) == [RIVER, GARDEN]
    entries = {entry.id: entry for entry in manifest.entries()}
    assert len(entries) == 3
    entry = entries[ROSES.id]
    assert (entry.url, entry.post_id, entry.captured) == (ROSES.url, 2, "2026-06-01T08:00:00Z")


def test_a_manifest_cannot_switch_safeguards_off(text, tmp_path):
    added = '"allow_private": true, "delay": 0, "endpoint": "x", "rules": ["x"], "lang"'
    manifest = read_manifest(saved(tmp_path, text.replace('"lang"', added)))
    assert manifest.settings == Settings(lang=("de",), sample=9)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "newer flux"),
        ('"version": 1', '"version": "one"', "line 1: the version"),
        ('"settings"', '"s"', "line 1: the settings"),
        ('"sample": 9', '"sample": "9"', "line 1: sample must be a whole number"),
        ('"lang": ["de"]', '"lang": 1', "line 1: lang must be"),
        ('"blog"', '"b"', "line 2: blog is missing"),
        ('"}\n', '"\n', "line 2: not a JSON object"),
        ("flux-manifest", "other", "not a manifest"),
    ],
)
def test_faults_are_named(text, tmp_path, old, new, message):
    with pytest.raises(UsageError, match=message):
        read_manifest(saved(tmp_path, text.replace(old, new))).blogs()


def test_other_files_are_no_manifests(tmp_path):
    assert not is_manifest(tmp_path)
    assert not is_manifest(tmp_path / "missing")
    for content in ("", "https://a.example/", "\x1f\x8b\xff", '{"url": "flux-manifest"}'):
        assert not is_manifest(saved(tmp_path, content, "latin-1"))


def test_comparison(tmp_path):
    old = [post(number, f"Text {number}") for number in range(7)]
    export_corpus(corpus_of(tmp_path / "old", old), "manifest", tmp_path / "manifest")
    new = [
        old[0],
        replace(old[1], id="d_by_another_route", url=old[1].url.replace("https", "http")),
        replace(old[2], url=f"{RIVER}renamed/", body=body("Other")),
        replace(old[3], comments=(comment(1, "Late"),)),
        replace(old[4], drop=Drop.SPAM),
        replace(old[5], title="Other", comments=(comment(1, "Late"),)),
        post(7, "New"),
        post(8, "New but dropped", drop=Drop.SHORT),
    ]
    corpus = corpus_of(tmp_path / "new", new)

    counts = compare(tmp_path / "manifest", corpus)

    assert counts == {"same": 2, "changed_text": 2, "changed_comments": 1, "missing": 2, "new": 1}
    with (corpus.path / DIFFERENCES).open(newline="") as stream:
        found = {int(r["id"][-1]): (r["difference"], r["detail"]) for r in csv.DictReader(stream)}
    assert found == {
        2: ("changed_text", ""),
        3: ("changed_comments", ""),
        4: ("missing", "dropped: spam"),
        5: ("changed_text", "comments changed too"),
        6: ("missing", "not found"),
        7: ("new", ""),
    }


def test_posts_outside_the_selection_are_not_new(tmp_path):
    corpus = corpus_of(tmp_path / "corpus", POSTS)
    export_corpus(
        corpus, "manifest", tmp_path / "manifest", selection=Selection(since=2019, kind="post")
    )
    assert +compare(tmp_path / "manifest", corpus) == {"same": 1}
