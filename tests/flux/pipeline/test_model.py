"""Random histories of a corpus, held against a model: the sets of texts that it must and may have.

FLUX_HISTORIES=100 runs more of them.
"""

import csv
import io
import os
import random
import re
import shutil
import sys
import traceback
from contextlib import suppress

import pytest

import flux
from flux import Corpus, check_corpus, remove_from_corpus, search_corpus, update_corpus
from flux.errors import DamagedCorpus
from tests.flux.export.corpora import exported
from tests.flux.pipeline.builds import build, tei_files
from tests.flux.pipeline.living_blog import garble, living_blog, traces

STEPS = {
    "write": 4, "update": 2, "remove": 2, "damage": 3, "decide": 2, "undo": 1, "withdraw": 2,
    "merge": 2, "import_sheet": 1, "pseudonymise": 1,
}  # fmt: skip
KILLED = 9
FILES = [
    "warc/*/*", "state/*.sqlite", "posts/*.sqlite", "posts/*.tei", "published/*", "search/*",
    "curation.jsonl",
]  # fmt: skip
WORD = re.compile(r"(?:post|comment)word\d+x")


def run_and_kill(action, folder, touches):
    """End `action` in a child, with no clean-up, once it has touched so many files of `folder`."""
    if not (child := os.fork()):

        def watch(event, arguments):
            nonlocal touches
            if event in ("open", "os.rename", "os.remove", "sqlite3.connect"):
                touches -= str(folder) in str(arguments[0])
                if touches < 0:
                    os._exit(KILLED)

        try:
            sys.addaudithook(watch)
            action()
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, KILLED)


def word_of(text):
    post, comment = text
    return f"commentword{comment}x" if comment else f"postword{post}x"


def without(texts, going):
    """Comments go with their post."""
    return {text for text in texts if text not in going and (text[0], 0) not in going}


class History:
    """A text is the number of its post and that of the comment, or 0. No number is used twice."""

    def __init__(self, seed, scratch, blogs):
        self.random, self.scratch, self.blogs = random.Random(seed), scratch, blogs
        self.folder, self.homes, self.last = scratch / "corpus", {}, 0
        self.fetched, self.removed, self.excluded, self.deleted = set(), set(), set(), set()
        for _ in range(8):
            self.write()
        self.maybe_kill(self.build)
        self.build()
        self.fetched = set(self.homes)
        self.backup = shutil.copytree(self.folder, scratch / "backup")
        self.sheet = exported(self.folder, "csv", split_comments=True)

    def may(self):
        return without(self.homes, self.removed | self.excluded | self.deleted)

    def must(self):
        return self.may() & self.fetched

    def seen(self):
        posts = Corpus(self.folder).posts()
        return {(post.post_id, n) for post in posts for n in (0, *(c.id for c in post.comments))}

    def build(self):
        build([blog.url for blog in self.blogs], self.folder)

    def maybe_kill(self, action):
        if is_killed := self.random.random() < 0.5:
            run_and_kill(action, self.folder, self.random.randrange(150))
        return is_killed

    def surely(self, action):
        self.maybe_kill(action)
        action()

    def url(self, text):
        post, comment = text
        return self.homes[text].link(post) + (f"#comment-{comment}" if comment else "")

    def choose(self, texts):
        """One of the texts, unless its loss could leave a blog without posts."""
        posts = [self.homes[text] for text in self.must() if not text[1]]
        spared = [text for text in texts if text[1] or posts.count(self.homes[text]) > 1]
        return self.random.choice(sorted(spared)) if spared else None

    def write(self):
        self.last += 1
        if self.last <= 4 or self.random.random() < 0.4:
            self.homes[self.last, 0] = self.blogs[self.last % 2]
            self.homes[self.last, 0].add_post(self.last)
            return
        post = self.random.choice(sorted(without(self.homes, self.deleted)))[0]
        blog = self.homes[post, self.last] = self.homes[post, 0]
        blog.add_comment(self.last, post)
        writers = [f"Reader{n}x" for p, n in self.fetched if n and self.homes[p, n] is blog]
        text = f"I say commentword{self.last}x. Thank you, {', '.join(sorted(writers))}!"
        blog.comments[self.last]["content"]["rendered"] = f"<p>{text}</p>"

    def update(self):
        before = self.seen()
        if self.maybe_kill(lambda: update_corpus(self.folder)):
            assert self.seen() in (before, self.may())
        else:
            self.catch_up()

    def catch_up(self, **options):
        update_corpus(self.folder, **options)
        self.fetched |= without(self.homes, self.deleted | self.removed)

    def remove(self):
        if text := self.choose(self.must()):
            self.surely(lambda: remove_from_corpus(self.folder, self.url(text)))
            self.removed.add(text)

    def decide(self):
        if text := self.choose(self.must()):
            self.surely(lambda: flux.curate_corpus(self.folder, "exclude", self.url(text)))
            self.excluded.add(text)

    def undo(self):
        if texts := sorted(without(self.excluded, self.removed | self.deleted)):
            flux.curate_corpus(self.folder, "undo", self.url(text := self.random.choice(texts)))
            self.excluded.remove(text)

    def withdraw(self):
        """An author deletes a text that the corpus's makers have decided to keep."""
        if not (text := self.choose(self.must())):
            return
        (post, comment), blog = text, self.homes[text]
        flux.curate_corpus(self.folder, "keep", blog.link(post))
        self.deleted.add(text)
        if not comment:
            del blog.posts[post]
        for _, number in self.homes.keys() - without(self.homes, {text}):
            blog.comments.pop(number, None)
        self.maybe_kill(lambda: update_corpus(self.folder, full=True))
        self.catch_up(full=True)

    def merge(self):
        """The first state, which knows of no withdrawal, joins the corpus; or the other way."""
        other = self.backup
        if self.random.random() < 0.5:
            other = self.folder
            self.folder = shutil.copytree(self.backup, other.with_name(f"{other.name}+"))
        self.surely(lambda: build(other, self.folder))

    def import_sheet(self):
        """One row of an export of an earlier state gets a decision."""
        rows = list(csv.DictReader(io.StringIO(self.sheet.lstrip("\ufeff"), newline="")))
        urls = {row["url"] for row in rows}
        if text := self.choose(each for each in self.must() if self.url(each) in urls):
            with (path := self.scratch / "sheet.csv").open("w", newline="") as stream:
                table = csv.DictWriter(stream, [*rows[0], "decision"])
                table.writeheader()
                for row in rows:
                    table.writerow(
                        row | {"decision": "exclude"} if row["url"] == self.url(text) else row
                    )
            assert [each.url for each in flux.import_decisions(self.folder, path)] == [
                self.url(text)
            ]
            self.excluded.add(text)
        self.sheet = exported(self.folder, "csv", split_comments=True)

    def pseudonymise(self):
        export = exported(self.folder, pseudonymise=True)
        assert set(WORD.findall(export)) == set(map(word_of, self.seen()))
        assert re.findall(r"Reader\d+x", export) == []

    def damage(self):
        before, was_finished = self.seen(), not Corpus(self.folder).is_unfinished()
        kinds = [paths for pattern in FILES if (paths := sorted(self.folder.glob(pattern)))]
        path = self.random.choice(self.random.choice(kinds))
        print(path)
        was_empty = not path.stat().st_size
        if is_garbled := self.random.random() < 0.4:
            garble(path, int(self.random.random() * max(0, path.stat().st_size - 8)))
        else:
            path.unlink()
        with suppress(DamagedCorpus):
            assert self.seen() == before or not was_finished
        # Free space in a database can be garbled without harm.
        assert check_corpus(self.folder) or is_garbled or was_empty or not was_finished
        self.maybe_kill(lambda: check_corpus(self.folder, repair=True))
        if check_corpus(self.folder, repair=True):
            assert self.must() <= self.seen() <= self.may()
            self.catch_up()
            # What an author has deleted cannot be fetched again.
            assert check_corpus(self.folder, repair=True, discard=bool(self.deleted)) == []

    def verify(self):
        seen = self.seen()
        assert self.must() <= seen <= self.may()
        assert check_corpus(self.folder) == []
        if Corpus(self.folder).is_unfinished():
            return
        posts, words = {post for post, _ in seen}, set(map(word_of, seen))
        tei = tei_files(self.folder)
        assert len(tei) == len(posts)
        assert len(list(search_corpus(self.folder, "wrote"))) == len(posts)
        vocabulary = flux.count_corpus(self.folder, by="word")
        for output in (list(tei.values()), exported(self.folder), list(vocabulary)):
            assert set(WORD.findall(str(output))) == words
        for file in (self.folder / "datasheet.md", *self.folder.glob("report/*.*")):
            assert set(WORD.findall(file.read_text(encoding="utf-8"))) <= words, file
        for text in self.homes.keys() - without(self.homes, self.removed):
            assert traces(self.folder, word_of(text)) == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
@pytest.mark.parametrize("seed", range(int(os.environ.get("FLUX_HISTORIES", "3"))))
def test_a_corpus_has_what_its_history_calls_for(tmp_path, seed):
    with living_blog(0) as api, living_blog(0, api=False) as pages:
        history = History(seed, tmp_path, [api, pages])
        steps = [name for name, times in STEPS.items() for _ in range(times)]
        history.random.shuffle(steps)
        for step in (*steps, "catch_up", "pseudonymise"):
            print(step)
            getattr(history, step)()
            if step != "write":
                history.verify()
