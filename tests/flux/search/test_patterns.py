"""The query engine, held to plain loops over tokens."""

import random
import re
import shutil
from functools import partial
from shutil import ignore_patterns

import pytest
from hypothesis import given
from hypothesis import strategies as st

import flux
from flux.errors import UsageError
from flux.search import matches, word_patterns
from flux.search.concordance import concordance_page, search_corpus
from flux.search.corpus_index import open_index
from flux.search.index import update_index
from flux.search.index_files import delete_unused_segments
from flux.search.patterns import CqlQuery
from flux.store.posts import PostStore
from flux.text.search_terms import terms
from tests.flux.corpus.stored import published, store
from tests.flux.export.corpora import corpus_of, post
from tests.flux.search.random_texts import random_post, small_pieces, tokenised

TESTS = {
    '"a"': lambda t: t.word == "a",
    '"b"%c': lambda t: t.word in "bB",
    "'ab'%d": lambda t: t.word in ("ab", "äb"),
    '".*b"': lambda t: t.word.endswith("b"),
    r'"\w\w"': lambda t: t.word in ("ab", "äb"),
    '"zebra"': lambda t: False,
    "[]": lambda t: True,
    '[word!="a|b"]': lambda t: t.word not in ("a", "b"),
    '[word="c" | word="a" & quoted="yes"]': lambda t: t.word == "c" or t[:2] == ("a", "yes"),
    '[!(word="a" | quoted="false")]': lambda t: t.word != "a" and t.quoted == "yes",
}
TAGS = ["<s>", "</s>", "<p/>", "@", " containing "]
COUNTS = {"?": (0, 1), "*": (0, 99), "+": (1, 99), "{2}": (2, 2), "{0,2}": (0, 2), "{2,}": (2, 99)}


def is_border(tokens, at, unit):
    return at in (0, len(tokens)) or getattr(tokens[at - 1], unit) != getattr(tokens[at], unit)


def random_token(draw):
    query, test = draw.choice(list(TESTS.items()))
    return query, lambda tokens, at: {p + 1 for p in at if p < len(tokens) and test(tokens[p])}


def series(*items):
    def ends_of(tokens, at):
        for _, item in items:
            at = item(tokens, at)
        return at

    return " ".join(query for query, _ in items), ends_of


def repeated(query, item, sign):
    least, most = COUNTS[sign]

    def ends_of(tokens, at):
        for _ in range(least):
            at = item(tokens, at)
        ends = at
        for _ in range(most - least):
            if not (at := item(tokens, at) - ends):
                break
            ends = ends | at
        return ends

    return f"({query}){sign}", ends_of


def region(query, item, unit):
    def ends_of(tokens, at):
        ends = set()
        for start in (p for p in at if is_border(tokens, p, unit)):
            end = next((p for p in range(start + 1, len(tokens)) if is_border(tokens, p, unit)), 0)
            ends |= item(tokens, {start}) & {start, end or len(tokens)}
        return ends

    return f"(<{unit}> {query} </{unit}>)", ends_of


def random_query(draw, depth):
    """A query, and a function from the positions where it begins to those where it can end."""
    kinds = ["token", "series", "series", "either", "repeat", "repeat", "tag", "region"]
    if (kind := draw.choice(kinds) if depth else "token") == "token":
        return random_token(draw)
    (one, first), (two, second) = random_query(draw, depth - 1), random_query(draw, depth - 1)
    unit = draw.choice(["s", "p", "text"])
    if kind == "series":
        return series((one, first), (two, second))
    if kind == "either":
        return f"({one} | {two})", lambda tokens, at: first(tokens, at) | second(tokens, at)
    if kind == "region":
        return region(one, first, unit)
    if kind == "tag":
        tag = f"(<{unit}>)", lambda tokens, at: {p for p in at if is_border(tokens, p, unit)}
        return series(*draw.sample([tag, (one, first)], 2))
    return repeated(one, first, draw.choice(list(COUNTS)))


def random_chains(draw):
    """Single tokens with gaps between them, which are found in another way."""
    items = [random_token(draw)]
    for _ in range(draw.randint(1, 3)):
        anything = "[]", lambda tokens, at: {p + 1 for p in at if p < len(tokens)}
        gap = [repeated(*anything, draw.choice(list(COUNTS)))] if draw.random() < 0.6 else []
        items += [*gap, random_token(draw)]
    return series(*items)


def spans_by_loop(tokens, ends_of, unit):
    taken = set()
    for start, token in enumerate(tokens):
        ends = ends_of(tokens, {start}) - {start}
        ends = [end for end in ends if getattr(tokens[end - 1], unit) == getattr(token, unit)]
        if ends and min(ends) not in taken:
            taken.add(min(ends))
            yield start, min(ends)


def check_hits(corpus, texts, query, spans_of):
    """`spans_of` gives the matches among the tokens of a text."""
    expected = [
        (text.id, tokens[start].start, tokens[end - 1].start + len(tokens[end - 1].word))
        for text, tokens in texts
        for start, end in spans_of(tokens)
        if not any(token.is_code for token in tokens[start:end])
    ]
    hits = search_corpus(corpus, query, cql=True, context=0)
    assert [(hit.id, hit.start, hit.end) for hit in hits] == expected, query


def check_random_query(draw, corpus, texts):
    query, ends_of = random_chains(draw) if draw.random() < 0.3 else random_query(draw, 3)
    unit = draw.choice(["text", "p", "s"])
    if ends_of([], {0}):
        with pytest.raises(UsageError, match="optional"):
            search_corpus(corpus, query, cql=True)
    else:
        spans_of = partial(spans_by_loop, ends_of=ends_of, unit=unit)
        check_hits(corpus, texts, f"{query} within {unit}", spans_of)


@pytest.mark.parametrize("seed", range(6))
def test_a_pattern_matches_what_a_loop_finds(letters, texts, seed, monkeypatch):
    draw = random.Random(seed)
    if seed % 2:
        monkeypatch.setattr(matches, "CANDIDATES_AT_ONCE", 20)
    with open_index(letters) as index:
        assert len(index.runs) > len(index.segments) > 2
        for _ in range(30):
            check_random_query(draw, index, texts)


@pytest.mark.parametrize("relation", ["within", "!within", "containing", "!containing"])
def test_a_restricted_pattern_matches_what_a_loop_finds(letters, texts, relation):
    draw = random.Random(relation)
    sentence = "<s/>", region(*repeated("[]", lambda t, at: {p + 1 for p in at}, "+"), "s")[1]

    def spans_of(tokens):
        others = list(spans_by_loop(tokens, second, "text"))
        for start, end in spans_by_loop(tokens, first, "text"):
            is_within = any(a <= start and end <= b for a, b in others)
            contains = any(start <= a and b <= end for a, b in others)
            if (is_within if "within" in relation else contains) != relation.startswith("!"):
                yield start, end

    for number in range(6):
        one, first = random_chains(draw) if number % 3 else sentence
        two, second = random_chains(draw) if number % 2 else random_token(draw)
        check_hits(letters, texts, f"{one} {relation} {two}", spans_of)


def test_answers_hold_across_updates_exclusions_and_merges(tmp_path):
    def answers(corpus):
        return [
            list(search_corpus(corpus, "b", sample=5, seed=3)),
            list(search_corpus(corpus, '"a" []', cql=True, sort="right", limit=9)),
            flux.count_corpus(corpus, by="word", ignore_case=True),
            flux.count_corpus(corpus, "a", by="tag"),
            flux.find_collocations(corpus, "c"),
            flux.find_keywords(corpus, flux.Selection(kind="comment")),
            flux.find_new_words(corpus, 2013),
        ]

    draw = random.Random(7)
    posts = {number: random_post(draw, number) for number in range(24)}
    corpus, layouts = corpus_of(tmp_path / "corpus", []), set()
    for _ in range(8):
        number = draw.randrange(30)
        posts[number] = random_post(draw, number)
        with small_pieces():
            store(corpus, posts.values())
            excluded = draw.choice(list(posts.values()))
            with PostStore(corpus.posts_path(corpus.shard_of(excluded.blog)), write=True) as shard:
                shard.set_verdicts([(excluded.id, "spam", None, None)])
            update_index(snapshot := published(corpus))
        delete_unused_segments(snapshot)
        with open_index(corpus) as index:
            layouts.add((len(index.segments), len(index.runs)))
            for _ in range(4):
                check_random_query(draw, index, tokenised(corpus))
            pieced = answers(index)
        copy = shutil.copytree(corpus.path, tmp_path / "copy", ignore=ignore_patterns("search"))
        assert answers(copy) == pieced
        shutil.rmtree(copy)
    assert len(layouts) > 2
    assert any(runs > segments for segments, runs in layouts)


def test_a_phrase_matches_what_a_loop_finds(letters, texts):
    draw = random.Random(1)
    paragraphs = [terms(paragraph) for text, _ in texts for paragraph in text.paragraphs()]
    for _ in range(40):
        wanted = draw.choices(["a", "a*", "b", "b", "-", "!"], k=draw.randint(1, 3))
        pattern = re.compile(f"(?= {' '.join(wanted).replace('*', '[^ ]*')} )")
        expected = sum(len(pattern.findall(f" {' '.join(each)} ")) for each in paragraphs)
        page = concordance_page(letters, " ".join(wanted), limit=0, with_code=True)
        assert page.total == expected, wanted


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"sehr"* "gut"', ["sehr sehr gut"]),
        ('"sehr"+', ["sehr", "sehr"]),
        ('"sehr" []? "gut"', ["sehr sehr gut"]),
        ("[] []", ["sehr sehr", "sehr gut"]),
    ],
)
def test_the_standard_strategy_of_cqp(tmp_path, query, expected):
    corpus = corpus_of(tmp_path, [post(1, "sehr sehr gut")])
    assert [hit.match for hit in search_corpus(corpus, query, cql=True)] == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"uber"%cd', ["Über"]),
        ('"[[:upper:]].*"', ["Über"]),
        (r'".*(.)\1\1.*"', ["sooo"]),
        ('"?"%l', ["?"]),
        ('"über"%lc', []),
        ('"ÜB.*"%c', ["Über"]),
        ('".*BER"%c', ["Über"]),
        ('".*ub.*"%cd', ["Über"]),
        ('"so{3}|WAS"%c', ["sooo", "was"]),
        ('"(w)?as?"', ["was"]),
        ('"wax?s"', ["was"]),
        (r'"\x77as"', ["was"]),
        (r'"\?";', ["?"]),
        ('""""', ['"']),
        (r'"\""', ['"']),
        ('"s|x"', []),
        (r'"[\w\]]+r|\\w"', ["Über"]),
        (r'"[^\w\d]"', ['"', "?"]),
        ('"s.*"', ["sooo"]),
        ('".*s"', ["was"]),
        ('".*s.*"', ["sooo", "was"]),
    ],
)
def test_regular_expressions(tmp_path, query, expected):
    corpus = corpus_of(tmp_path, [post(1, 'Über sooo " was ?')])
    assert [hit.match for hit in search_corpus(corpus, query, cql=True)] == expected


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ("^gehen", "a token is expected"),
        ('[^lema="x"]', "Did you mean 'lemma'"),
        ('[word="x" ^"y"]', "], & or |"),
        ('"a" ^"b', "never closed"),
        ('"a" ^"*ung"', "not valid"),
        ('^"a)(b"', "not valid"),
        ('"a"%^x', "c, d or l"),
        ('"a"{^3,2}', "at least 3"),
        ('"a" within ^chapter', "s, p or text"),
        ('("a" ^', r"\) is expected"),
        ('@"a" ^@"b"', "only one target"),
        ('<doc ^year="2014"/>', "no attributes"),
        ('"a" ^:: match.text_year="1"', "filters"),
        ('[quoted=^"ja"]', "false or true"),
        ('^"((a{9999}){9999}){9999}"', "too often"),
    ],
)
def test_a_syntax_error_shows_its_place(query, problem):
    with pytest.raises(UsageError, match=problem) as raised:
        CqlQuery(query.replace("^", ""))
    assert str(raised.value).splitlines()[2].index("^") - 2 == query.index("^")


@given(st.lists(st.sampled_from([*"\"'[](){}|&!=*+?%,\\ 1c", "word", '"a"', "within s", *TAGS])))
def test_any_query_is_understood_or_refused(pieces):
    try:
        CqlQuery("".join(pieces))
    except UsageError as error:
        assert "query" in str(error)


@pytest.mark.parametrize("query", ["(" * 5000, "(([]{99}){99}){99}", '"a"{999999999}'])
def test_a_query_too_large_is_refused(query):
    with pytest.raises(UsageError, match=r"too many|more than 300"):
        CqlQuery(query)


def test_no_expression_hangs(tmp_path, monkeypatch):
    monkeypatch.setattr(word_patterns, "_SECONDS", 0.1)
    corpus = corpus_of(tmp_path, [post(1, "a" * 80 + "c", "x " * 3000 + "y")])
    for query, total in {'"(a|aa)+"': 0, '(([]*)* []*)* "y"': 1}.items():
        assert concordance_page(corpus, query, cql=True).total == total
    with pytest.raises(UsageError, match="takes too long"):
        concordance_page(corpus, r'"(a|aa)+\1\d"', cql=True)
