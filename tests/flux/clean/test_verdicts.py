from collections import Counter
from dataclasses import replace

import pytest

from extract.model import Comment, Drop
from flux import Corpus, UsageError, build_corpus
from flux.clean import duplicates, minhash
from flux.clean import verdicts as selection
from flux.clean.verdicts import select
from flux.cli.summary import status_lines
from flux.engine import Engine
from flux.settings import Settings
from flux.store.posts import PostStore
from tests.flux.clean.made_up import body, edited, post, prose, store
from tests.flux.corpus.stored import published, put, replace_blog

TEXT = prose("original", 200)


def entry(name, text, date="2020-05-01", **fields):
    return post(text, id=name, blog=f"https://{name[0]}.example/", date=date, **fields)


def verdicts(corpus, jobs=1, **settings):
    corpus.settings = Settings(**settings)
    with Engine(jobs) as engine:
        select(corpus, engine)
    return {p.id: (p.drop, p.duplicate_of) for p in published(corpus).posts(dropped=True)}


def kept(corpus, **settings):
    return {name for name, (drop, _) in verdicts(corpus, **settings).items() if not drop}


@pytest.fixture
def copies(tmp_path):
    near = edited(TEXT, 0.02, 1) + " Reposted with thanks from a friend's blog."
    return store(
        tmp_path,
        [
            entry("a-exact", TEXT.upper(), "2021-01-01"),
            entry("b-near", near, "2020-06-01"),
            entry("c-copy-of-near", near, "2020-07-01"),
            entry("d-first", TEXT, "2019-01-01", language="en"),
            entry("e-quotes-it", TEXT[:400] + prose(2, 150)),
            entry("f-flawed", TEXT, "2001-01-01", drop=Drop.TRUNCATED, drop_detail="cut"),
            entry("g-undated", TEXT, None),
        ],
    )


def test_the_earliest_post_stays_and_its_copies_point_to_it(copies):
    assert verdicts(copies) == {
        "a-exact": ("duplicate", "d-first"),
        "b-near": ("near_duplicate", "d-first"),
        "c-copy-of-near": ("near_duplicate", "d-first"),
        "d-first": (None, None),
        "e-quotes-it": (None, None),
        "f-flawed": ("truncated", None),
        "g-undated": ("undated", None),
    }


def test_other_settings_give_other_verdicts_and_flaws_remain(copies):
    first = verdicts(copies)
    assert kept(copies, keep_all=True) == first.keys() - {"f-flawed"}
    assert kept(copies, keep_duplicates=True) == first.keys() - {"f-flawed", "g-undated"}
    assert kept(copies, similarity=1) == {"b-near", "d-first", "e-quotes-it"}
    assert verdicts(copies, keep_undated=True)["g-undated"] == ("duplicate", "d-first")
    assert verdicts(copies) == first
    assert [p.drop_detail for p in copies.posts(dropped=True) if p.id == "f-flawed"] == ["cut"]


def test_no_post_gives_way_to_one_that_a_filter_drops(tmp_path):
    posts = [entry("a", TEXT, "2010", marks={"spam": "x"}), entry("b", TEXT, "2020")]
    assert kept(store(tmp_path, posts)) == {"b"}


def test_earliest_is_by_the_instant_not_the_local_clock(tmp_path):
    posts = [
        entry("a", TEXT, "2020-05-01T20:00-08:00"),
        entry("b", TEXT, "2020-05-02T08:00+09:00"),
    ]
    assert kept(store(tmp_path, posts)) == {"b"}


def test_posts_without_words_are_no_copies_of_each_other(tmp_path):
    posts = [entry("a", ""), entry("b", ""), entry("c", "Hello"), entry("d", "Goodbye")]
    assert len(kept(store(tmp_path, posts), min_words=0)) == 4


def test_near_duplicates_are_found_in_text_without_spaces(tmp_path):
    text = "今天早上我们沿着河边走到老磨坊，遇见了很多钓鱼的人，中午吃了面条，下午才回家。"
    posts = [entry("a", text), entry("b", text.replace("面条", "饺子"))]
    assert kept(store(tmp_path, posts)) == {"a"}


def test_the_result_is_the_same_for_any_jobs_shards_and_order(tmp_path):
    posts = [entry(f"{chr(97 + n % 7)}{n}", edited(prose(n % 25, 99), 0.03, n)) for n in range(60)]
    settings = {"max_posts_per_blog": 3, "sample": 8}
    one = verdicts(store(tmp_path / "one", posts, shards=1), **settings)
    assert verdicts(store(tmp_path / "many", posts[::-1], shards=5), jobs=2, **settings) == one
    assert Counter(drop for drop, _ in one.values())[None] == 8
    assert {one[original][0] for _, original in one.values() if original} == {None}


def test_sampling_is_seeded_and_caps_large_blogs(tmp_path):
    corpus = store(tmp_path, [entry(f"{'ab'[n < 2]}{n}", prose(n)) for n in range(40)])
    capped = kept(corpus, max_posts_per_blog=5)
    assert Counter(name[0] for name in capped) == {"a": 5, "b": 2}
    assert kept(corpus, max_posts_per_blog=5, seed=1) != capped
    assert kept(corpus, sample=5) < kept(corpus, sample=10)
    assert len(kept(corpus, sample=1000)) == 40


def test_copies_are_found_among_many_lookalikes(tmp_path):
    forms = [entry(f"a{n:04}", f"{prose('form', 50)} {prose(n, 50)}") for n in range(1000)]
    reposts = [entry(f"b{n}", edited(forms[-1].text, 0.01, n), "2021") for n in range(500)]
    result = verdicts(store(tmp_path, forms + reposts))
    assert {result[p.id][1] for p in reposts} == {forms[-1].id}
    assert not any(result[p.id][0] for p in forms)


def test_lookalikes_do_not_swell_what_a_post_is_compared_with(tmp_path, monkeypatch):
    def count(one, others):
        compared.append(len(others))
        return minhash.similarities(one, others)

    compared = []
    monkeypatch.setattr(duplicates, "similarities", count)
    posts = [entry(f"a{n}", f"{prose('form', 90)} {prose(n, 20)}") for n in range(400)]
    assert len(kept(store(tmp_path, posts), similarity=0.8)) > 200
    assert max(compared) < 100


def test_a_stored_sketch_serves_until_the_text_or_the_algorithm_changes(tmp_path, monkeypatch):
    posts = [entry("a1", prose(1)), entry("a2", prose(2)), entry("a3", prose(3))]
    corpus = store(tmp_path, posts)
    verdicts(corpus)
    with PostStore(corpus.posts_path(corpus.post_shards()[0]), write=True) as shard:
        replace_blog(shard, posts[0].blog, [posts[0], replace(posts[0], id="a2"), posts[2]])
    same = minhash.digest(prose(1))
    monkeypatch.setattr(minhash, "digest", lambda text: same)
    assert kept(corpus) == {"a1", "a3"}
    monkeypatch.setattr(selection, "_edition", lambda: "another")
    assert kept(corpus) == {"a1"}


def test_a_signature_is_the_same_on_every_machine():
    sketch = minhash.signature("One two, three FOUR 五六 สวัสดี नमस्ते")
    assert sketch[:8].hex() == "02d277e92b679de0"


def test_removing_the_original_brings_the_next_copy_back(copies):
    verdicts(copies)
    blog = "https://d.example/"
    with PostStore(copies.posts_path(copies.shard_of(blog)), write=True) as shard:
        shard.remove_blog(blog)
    assert b"d.example" not in copies.posts_path(copies.shard_of(blog)).read_bytes()
    assert verdicts(copies)["a-exact"] == ("near_duplicate", "b-near")


@pytest.mark.parametrize("stage", ["Comparing", "Filtering", "Finding duplicates", "Selecting"])
def test_an_interrupted_run_is_made_good_by_the_next(copies, stage):
    def interrupt(now, done, total):
        if now == stage:
            raise KeyboardInterrupt

    with Engine() as engine, pytest.raises(KeyboardInterrupt):
        select(copies, engine, interrupt)
    assert kept(copies) == {"d-first", "e-quotes-it"}


def test_a_second_run_changes_no_file(copies):
    verdicts(copies)
    before = {path: path.read_bytes() for path in copies.path.rglob("*.sqlite")}
    verdicts(copies)
    assert {path: path.read_bytes() for path in copies.path.rglob("*.sqlite")} == before


def test_an_empty_corpus_has_nothing_to_select(tmp_path):
    assert verdicts(Corpus.create(tmp_path, Settings())) == {}


def test_short_posts_can_stay_for_their_threads(tmp_path):
    def opened(name, kind):
        return entry(name, "Open thread", comments=(Comment(type=kind, body=body(prose(name))),))

    kinds = {"a": "comment", "b": "comment", "c": "pingback"}
    corpus = store(tmp_path, [opened(*pair) for pair in kinds.items()])
    assert kept(corpus) == set()
    assert "With them went 3 comments" in "".join(status_lines(corpus, "c"))
    assert kept(corpus, keep_threads=True) == {"a", "b"}
    assert "With them went 1 comment;" in "".join(status_lines(corpus, "c"))


def test_a_change_is_compared_only_with_the_posts_that_are_like_it(tmp_path, monkeypatch):
    pairs = [entry(f"{blog}{n}", prose(n, 50)) for n in range(20) for blog in "ab"]
    verdicts(corpus := store(tmp_path, pairs))
    compared, match = [], duplicates.DuplicateSearch._match
    monkeypatch.setattr(
        duplicates.DuplicateSearch,
        "_match",
        lambda self, text, keys: compared.append(text["id"]) or match(self, text, keys),
    )
    put(corpus, [entry("c7", prose(7, 50), "2001")])
    assert verdicts(corpus)["b7"] == ("duplicate", "c7")
    assert compared == ["c7", "a7", "b7"]


@pytest.mark.parametrize("lost", ["candidates.sqlite", "a shard"])
def test_a_lost_file_is_made_good(copies, lost):
    expected = verdicts(copies)
    if lost == "a shard":
        copies.posts_path(copies.shard_of("https://d.example/")).unlink()
        assert verdicts(copies)["a-exact"] == ("near_duplicate", "b-near")
    else:
        (copies.path / "posts" / lost).write_bytes(b"garbled" * 999)
        assert verdicts(copies) == expected


def test_a_balanced_sample_has_equal_shares_as_far_as_they_last(tmp_path):
    years = [2010] * 2 + [2011] * 8 + [2012] * 30
    posts = [
        entry(f"{'ab'[n < 34]}{n}", prose(n), f"{year}-05-01", author="Ida" if n % 8 else "Ben")
        for n, year in enumerate(years)
    ]
    corpus = store(tmp_path, posts)

    def shares(column, value_of, size):
        drawn = kept(corpus, sample=size, balance=column)
        return Counter(value_of(each) for each in posts if each.id in drawn)

    assert shares("year", lambda p: p.date[:4], 12) == {"2010": 2, "2011": 5, "2012": 5}
    assert shares("blog", lambda p: p.id[0], 10) == {"a": 5, "b": 5}
    assert shares("author", lambda p: p.author, 8) == {"Ida": 4, "Ben": 4}
    assert kept(corpus, sample=6, balance="year") < kept(corpus, sample=12, balance="year")


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [({"balance": "yaer", "sample": 5}, "Did you mean 'year'"), ({"balance": "year"}, "--sample")],
)
def test_a_balance_that_would_do_nothing_is_refused(settings, complaint, tmp_path):
    with pytest.raises(UsageError, match=complaint):
        build_corpus([], store(tmp_path, []), Settings(**settings))
