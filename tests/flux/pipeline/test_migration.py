"""Corpora of formats 1 and 2, as flux 1.0 and 1.1 left them, whole, interrupted or damaged."""

import hashlib
import json
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

import flux
from detect.urls import blog_key
from extract.comment_keys import comment_key, with_keys
from extract.model import Comment, Node, Post
from flux import check_corpus
from flux.corpus.decisions import Decision, read_decisions, write_decisions
from flux.pipeline.old_comment_keys import note_old_comments, rename_old_comments
from flux.store.folder import FORMAT, LOCK, CorpusFolder
from flux.store.lock import exclusive
from flux.store.posts import PostStore
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.pipeline.builds import records
from tests.flux.pipeline.kills import start_watched
from tests.test_promises import HERE, contents, unpacked


def finished(corpus):
    pass


def before_extraction(corpus):
    for name in ("posts", "tei", "search", "report"):
        shutil.rmtree(corpus / name, ignore_errors=True)


def before_selection(corpus):
    for path in corpus.glob("posts/*.sqlite"):
        with closing(sqlite3.connect(path)) as posts, posts:
            posts.execute("UPDATE posts SET verdict = flaw, duplicate_of = NULL")


def verdicts(found):
    return {record["id"]: (record["drop"], len(record["comments"])) for record in found}


def old_corpus(format, folder):
    return unpacked(HERE / f"corpora/format-{format}.tar.gz", folder)


def stored(corpus):
    return verdicts(map(json.loads, (corpus.parent / "records.jsonl").read_bytes().splitlines()))


def is_whole(corpus):
    return verdicts(records(corpus, dropped=True)) == stored(corpus)


@pytest.mark.parametrize(
    ("format", "left", "kill_at"),
    [
        (1, finished, "os.rename:*/posts/* os.rename:*/posts/*"),
        (1, before_selection, None),
        (1, before_extraction, "open:*/published/*"),
        (2, finished, "open:*/corpus/.*.part"),
        (2, finished, "os.rename:*/published/*"),
        (2, finished, "open:*/tei/*"),
    ],
)
def test_a_function_opens_it_whole_even_after_a_kill(tmp_path, format, left, kill_at):
    left(corpus := old_corpus(format, tmp_path))
    if kill_at:
        with start_watched(kill_at, 9, "status", corpus) as killed:
            assert killed.wait() == -9
    assert is_whole(corpus)
    assert flux.Corpus(corpus).format == FORMAT
    assert check_corpus(corpus) == []


@pytest.mark.parametrize(("format", "lost"), [(1, ["warc"]), (2, ["warc"]), (2, ["warc", "posts"])])
def test_posts_outlast_the_loss_of_their_captures(tmp_path, format, lost):
    corpus = old_corpus(format, tmp_path)
    for name in lost:
        shutil.rmtree(corpus / name)
    assert is_whole(corpus)


@pytest.mark.parametrize(("format", "lost"), [(1, "state/*"), (2, "state/*"), (2, "corpus.toml")])
def test_a_repair_restores_what_a_migration_needs(tmp_path, format, lost):
    corpus = old_corpus(format, tmp_path)
    for file in corpus.glob(lost):
        file.unlink()
    with pytest.raises(flux.CorpusError, match="is missing"):
        records(corpus)
    assert check_corpus(corpus)
    assert check_corpus(corpus, repair=True) == []
    assert is_whole(corpus)


@pytest.mark.parametrize("format", [1, 2])
def test_a_read_only_corpus_opens_and_stays_as_it_is(tmp_path, monkeypatch, format):
    """Root may write anywhere, so the system's answer is put in."""
    before = contents(corpus := old_corpus(format, tmp_path))
    monkeypatch.setattr("os.access", lambda path, mode: False)
    assert is_whole(corpus)
    assert list(flux.search_corpus(corpus, "Fährmann"))
    assert check_corpus(corpus) == []
    assert contents(corpus) == before


def test_an_address_that_was_stored_unclean_leaves_clean(tmp_path):
    corpus = old_corpus(1, tmp_path)
    shutil.rmtree(corpus / "warc")  # so that the stored post is the one that stays
    with closing(sqlite3.connect(min(corpus.glob("posts/*.sqlite")))) as posts, posts:
        identifier, record = posts.execute("SELECT id, record FROM records").fetchone()
        unclean = json.loads(zlib.decompress(record)) | {"url": "https://a.example/\x1b[2J"}
        record = zlib.compress(json.dumps(unclean).encode())
        posts.execute("UPDATE records SET record = ? WHERE id = ?", (record, identifier))
    urls = {each["id"]: each["url"] for each in records(corpus, dropped=True)}
    assert urls[identifier] == "https://a.example/%1B[2J"


def test_a_corpus_in_use_is_not_migrated(tmp_path):
    corpus = old_corpus(2, tmp_path)
    with exclusive(corpus / LOCK, "It"), pytest.raises(flux.CorpusError, match="is in use"):
        records(corpus)
    assert flux.Corpus(corpus).format == 2


@pytest.mark.parametrize("format", [1, 2])
def test_decisions_and_the_audit_stay(tmp_path, format):
    """Both files are written as flux 1.1 wrote them. flux has since taken the name `type`."""

    def decision(post, action, **more):
        about = {"target": post["id"], "url": post["url"], "blog": blog_key(post["blog"])}
        return json.dumps({"action": action, "scope": "post"} | about | more)

    def mark(is_right, value):
        return [is_right, hashlib.blake2b(value.encode(), digest_size=6).hexdigest()]

    corpus = old_corpus(format, tmp_path)
    old = map(json.loads, (tmp_path / "records.jsonl").read_bytes().splitlines())
    first, second, *_ = (post for post in old if post["comments"] and not post["drop"])
    comment = f"{first['id']}_c{first['comments'][0]['id']}"
    decisions = [
        decision(first, "set", field="type", value="diary"),
        decision(first, "set", field="title", value="Mended"),
        decision(first, "exclude", scope="comment", target=comment),
        decision(second, "exclude"),
    ]
    (corpus / "curation.jsonl").write_text("\n".join(decisions))
    marks = {
        first["id"]: {"title": mark(False, first["title"]), "date": mark(True, first["date"])},
        second["id"]: {"title": mark(True, second["title"]), "date": mark(True, "another value")},
    }
    (corpus / "audit.json").write_text(json.dumps({"seed": 0, "posts": [*marks], "marks": marks}))

    now = {each["id"]: each for each in records(corpus, dropped=True)}
    assert now[second["id"]]["drop"] == "excluded"
    mended = now[first["id"]]
    assert (mended["title"], mended["attributes"]) == ("Mended", {"own_type": "diary"})
    assert len(mended["comments"]) == len(first["comments"]) - 1
    assert [each[:4] for each in flux.audit_corpus(corpus)] == [
        ("title", 2, 2, 1),
        ("date", 2, 1, 1),
    ]
    assert "drawn from an earlier state" in (corpus / "datasheet.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("format", [1, 2])
def test_an_old_corpus_drops_deleted_posts_unless_its_first_command_keeps_them(tmp_path, format):
    corpus = old_corpus(format, tmp_path)
    assert "drop_gone = false" in (corpus / "corpus.toml").read_text(encoding="utf-8")
    flux.build_corpus([], corpus, flux.Settings(drop_gone=False) if format == 1 else None)
    assert flux.Corpus(corpus).settings.drop_gone is (format == 2)


def test_a_decision_on_a_comment_without_a_number_finds_it_as_it_is_read_today(tmp_path):
    def said(author, text):
        return Comment(author=author, date="2020-05-01", body=(Node("p", (text,)),))

    def store(*comments):
        with PostStore(corpus.posts_path(0), write=True) as posts, posts.database:
            posts.put(url, Post(id="d1", url=url, blog=url, comments=with_keys(comments)))

    corpus, url = CorpusFolder.create(tmp_path, flux.Settings(), 1), "https://a.example/"
    old = ("Ida says", "2020-05-01", "A grey heron. Reply")
    key = hashlib.blake2b(repr(old).encode(), digest_size=8).hexdigest()
    about = {"scope": "comment", "url": url, "blog": "a.example"}
    write_decisions(tmp_path, [Decision(action="exclude", target=f"d1_h{key}", **about)])
    store(said("Ida says", "A grey heron. Reply"))
    note_old_comments(corpus)
    store(said("Ida", "Another bird."), today := said("Ida", "A grey heron."))
    rename_old_comments(corpus)
    assert [each.target for each in read_decisions(tmp_path)] == [f"d1_{comment_key(today)}"]
