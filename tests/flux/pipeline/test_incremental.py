"""After any history of changes, a corpus has the outputs that a fresh one of its posts has.

FLUX_HISTORIES=100 runs more of them.
"""

import json
import os
import random
from dataclasses import replace

import pytest

from detect.urls import blog_key
from extract.model import Drop
from flux import Corpus
from flux.clean import duplicates
from flux.clean.verdicts import select
from flux.corpus import catalogue
from flux.corpus.current import collect_garbage, commit
from flux.corpus.decisions import Decision, write_decisions
from flux.corpus.publication import prepare_snapshot
from flux.corpus.tei_files import write_shard
from flux.engine import Engine
from flux.report.report_files import write_report
from flux.settings import Settings
from tests.flux.clean.made_up import edited, prose
from tests.flux.corpus.stored import put
from tests.flux.pipeline.builds import tei_files
from tests.flux.report.corpora import post

BLOGS = [f"https://{name}/" for name in ("a.example", "a.example/in", "b.example", "c.example")]
DATES = [None, "2010", "2012-05-01", "2012-05-01T10:00:00+02:00", "2019-01-01"]
SETTINGS = [{}, {"sample": 8, "max_posts_per_blog": 4}, {"keep_undated": True, "sample": 12}]


class History:
    def __init__(self, seed):
        self.random, self.posts, self.decisions = random.Random(seed), {}, []

    def write(self):
        """A new or an edited post, which is often a copy or a lookalike of others."""
        chance = self.random
        number = chance.randrange(60)
        text = edited(prose(chance.randrange(6), 40), chance.choice([0, 0.05, 0.2]), number % 9)
        self.posts[number] = post(
            blog := BLOGS[number % len(BLOGS)],
            text if chance.random() < 0.9 else "Short",
            id=f"d{number:016x}",
            url=f"{blog}{number}/",
            date=chance.choice(DATES),
            tags=tuple(chance.sample(["one", "two", "three"], chance.randrange(3))),
            links=(f"{chance.choice(BLOGS)}{chance.randrange(3)}/",),
            drop=Drop.TRUNCATED if chance.random() < 0.1 else None,
        )

    def delete(self):
        number = self.random.choice(sorted(self.posts))
        if sum(each.blog == self.posts[number].blog for each in self.posts.values()) > 1:
            del self.posts[number]

    def decide(self):
        chosen = self.posts[self.random.choice(sorted(self.posts))]
        action = self.random.choice(["exclude", "keep", "undo", "set"])
        key = blog_key(chosen.blog)
        decision = Decision(action=action, scope="post", target=chosen.id, url=chosen.url, blog=key)
        if action == "set":
            decision = replace(decision, field="date", value=self.random.choice(DATES) or "")
        elif self.random.random() < 0.3:
            decision = replace(decision, scope="blog", target=key, url=chosen.blog)
        self.decisions.append(decision)

    def outputs(self, corpus):
        write_decisions(corpus.path, self.decisions)
        select(put(corpus, self.posts.values()), Engine())
        commit(snapshot := prepare_snapshot(corpus, Engine()))
        for shard in snapshot.shards:
            write_shard(snapshot, shard)
        report = json.loads(write_report(snapshot).with_name("report.json").read_bytes())
        collect_garbage(corpus)
        return list(corpus.posts(dropped=True)), snapshot.parts(), tei_files(corpus.path), report


@pytest.mark.parametrize("seed", range(int(os.environ.get("FLUX_HISTORIES", "3"))))
def test_changes_give_what_a_fresh_run_gives(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(catalogue, "_SMALLEST", 2)
    monkeypatch.setattr(catalogue, "_ODDS", 3)
    monkeypatch.setattr(duplicates, "_COMPARED_IN_A_BUCKET", 1 + seed % 2)
    history, settings = History(seed), Settings(**SETTINGS[seed % len(SETTINGS)])
    corpus = Corpus.create(tmp_path / "changed", settings, shards=2)
    for _ in range(40):
        history.write()
    for step in range(12):
        for change in history.random.choices([history.write, history.delete, history.decide], k=3):
            change()
        found = history.outputs(corpus)
        if step % 3 == 2:
            assert found == history.outputs(Corpus.create(tmp_path / str(step), settings, shards=2))
