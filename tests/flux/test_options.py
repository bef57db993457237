"""Each option is declared once, and means the same to a command, a function, a page and a file."""

import inspect
import math
import pickle
import shlex
import tomllib
from dataclasses import dataclass, fields, replace
from datetime import date
from random import Random

import numpy as np
import pytest
import tomli_w
import typer

import flux
from flux import Selection, Settings, UsageError
from flux.cli.declared import with_options
from flux.options import LARGEST, option
from flux.search.functions import public_function
from flux.search.questions import (
    QUESTIONS,
    CollocationsQuestion,
    CountQuestion,
    KeywordsQuestion,
    NewWordsQuestion,
    SearchPage,
    SearchQuestion,
    WordQuestion,
    question_from_address,
    question_from_mapping,
)
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.export.corpora import POSTS, corpus_of

FUNCTIONS = {
    "search_corpus": SearchQuestion,
    "concordance_page": SearchPage,
    "count_corpus": CountQuestion,
    "find_collocations": CollocationsQuestion,
    "find_keywords": KeywordsQuestion,
    "find_new_words": NewWordsQuestion,
    "word_page": WordQuestion,
}
AWKWARD = ["-tu", "--limit", "a, b", "l'été & co", '"x" [] "y"%c', "a=b+c#d", "none", "日本語"]
SAMPLES = {
    "since": ["2010", "2011-05"],
    "until": ["2020-12-31"],
    "lang": ["de", "en"],
    "where": ["genre!=a, b", "year=2014"],
    "context": ["sentence", "7"],
    "row": ["tag=", "word=a=b"],
}


def random_values(kind, random):
    def value(each):
        if each.is_switch:
            return random.choice([True, False])
        if each.is_number:
            return random.choice([max(each.min, -3), 7, each.max])
        return random.choice(each.choices or SAMPLES.get(each.name, AWKWARD))

    return {
        name: [value(each), value(each)] if each.is_list else value(each)
        for name, each in kind.options().items()
        if each.is_required or name == "tag" or random.random() < 0.5
    }


def parser(kind):
    """A function from the words of a command line to the value that the command would get."""
    got, app = [], typer.Typer()
    app.command()(with_options(kind)(lambda value: got.append(value)))
    command = typer.main.get_command(app)

    def parse(words):
        command.main(words, standalone_mode=False)
        return got.pop()

    return parse


@pytest.mark.parametrize("kind", QUESTIONS.values(), ids=QUESTIONS)
def test_a_question_comes_back_from_a_command_line_an_address_and_a_file(kind):
    parse = parser(kind)
    for seed in range(40):
        question = kind.from_values(random_values(kind, Random(seed)))
        words = shlex.split(question.command_line("my corpus"))
        assert words[:3] == ["flux", kind.command, "my corpus"]
        assert parse(words[3:]) == question
        if any(kind.options()[name].is_local for name in question.as_values()):
            with pytest.raises(UsageError, match="a page does not read"):
                question_from_address(question.address())
        else:
            assert question_from_address(question.address()) == question
        stored = tomllib.loads(tomli_w.dumps(question.as_mapping()))
        assert {question_from_mapping(stored)} == {question}


def test_a_question_is_spelled_as_users_type_it():
    keys = {"query": "Wasser", "by": ["blog"], "no_quoted": True, "not_by_author": True}
    question = question_from_mapping({"command": "count", "since": date(2014, 5, 3), **keys})
    selection = Selection(since="2014-05-03", by_author=False)
    assert question == CountQuestion("Wasser", by="blog", quoted=False, selection=selection)
    assert question.command_line("c") == (
        "flux count c Wasser --no-quoted --by blog --since 2014-05-03 --not-by-author"
    )
    assert (
        question.address() == "/count?no_quoted=on&q=Wasser&by=blog&since=2014-05-03&by_author=no"
    )


@pytest.mark.parametrize(
    ("mapping", "complaint"),
    [
        ({"command": "cuont"}, "Did you mean 'count'"),
        ({"command": "count", "langs": "de"}, "Did you mean 'lang'"),
        ({"command": "count", "quoted": True, "no_quoted": True}, "given twice"),
        ({"command": "count", "cql": "yes"}, "cql must be true or false"),
        ({"command": "search"}, "query is missing"),
        ({"command": "keywords"}, "Say whose keywords"),
    ],
)
def test_a_mistake_in_a_file_is_named(mapping, complaint):
    with pytest.raises(UsageError, match=complaint):
        question_from_mapping(mapping)


@pytest.mark.parametrize(
    "question",
    [
        NewWordsQuestion(2020, selection=Selection(since=2010)),
        KeywordsQuestion("a", Selection(lang="de")),
    ],
)
def test_what_no_command_can_say_is_not_printed_as_something_else(question):
    with pytest.raises(UsageError, match="typed"):
        question.command_line("c")


@pytest.mark.parametrize(("name", "kind"), FUNCTIONS.items())
def test_a_public_function_takes_the_fields_of_its_question(name, kind):
    function = getattr(flux, name)
    corpus, *asked, progress = inspect.signature(function).parameters.values()
    assert (function.__name__, corpus.name, progress.name) == (name, "corpus", "progress")
    assert {p.name: p.annotation for p in asked} == {f.name: f.type for f in fields(kind)}
    assert pickle.loads(pickle.dumps(function)) is function


def test_a_new_option_takes_one_declaration():
    @dataclass(frozen=True, kw_only=True)
    class Wider(CountQuestion):
        min_texts: int = option(2, "Omit what fewer texts have.", min=1)

    function = public_function("wider", Wider, lambda corpus, question, progress: question)
    asked = Wider("a", min_texts=3)
    assert function("corpus", "a", min_texts=np.int64(3)) == asked
    assert parser(Wider)(["a", "--min-texts", "3"]) == asked
    assert Wider.from_form([("q", "a"), ("min_texts", "3")]) == asked
    with pytest.raises(UsageError, match="min_texts must be 1 or more, not 0"):
        function("corpus", min_texts=0)


@pytest.mark.parametrize("kind", [Settings, *FUNCTIONS.values()])
def test_a_number_past_its_limits_is_refused(kind):
    usual = kind.from_values({} if kind is Settings else random_values(kind, Random(0)))
    for name, each in kind.options().items():
        for bad in (each.min - 1, each.max + 1, 10**5000, math.nan, math.inf, "1", True):
            if each.is_number:
                with pytest.raises(UsageError, match=f"{name} must be"):
                    replace(usual, **{name: bad})


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("corpus"), POSTS).path


@pytest.mark.parametrize(
    "words",
    ["search nebel", "count", "collocations nebel", "keywords --lang de", "new-words --since 2010"],
)
def test_a_command_works_at_the_limits_of_each_number(run, corpus, words):
    command, *rest = words.split()
    for each in QUESTIONS[command].options().values():
        if each.is_number:
            run(command, corpus, *rest, each.flag, each.min)
            run(command, corpus, *rest, each.flag, each.max)
            said = run(command, corpus, *rest, each.flag, each.max + 1, expect=2).stderr
            assert said.startswith(f"flux: {each.flag} must be")


def test_the_last_page_that_can_be_asked_for_is_empty(corpus):
    page = flux.concordance_page(corpus, "nebel", offset=LARGEST, limit=LARGEST)
    assert page.hits == [] and page.total > 0
