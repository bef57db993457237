import subprocess
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import etree

from extract.model import Comment, Post
from tei.validate import SCHEMA, validate
from tei.write import NAMESPACE, to_tei, to_tei_corpus
from tests.support import program, shared
from tests.tei.posts import MORNING, POSTS, bodies, node, p

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def find(post, path):
    root = etree.fromstring(to_tei(post, publisher="Name of the corpus"))
    return root.xpath(path, namespaces={"t": NAMESPACE})


def nested(kinds, innermost, depth):
    for _ in range(depth):
        for kind in reversed(kinds):
            innermost = node(kind, innermost)
    return innermost


DEEP = Post(
    body=(
        nested(["quote"], p("eins"), 3000),
        nested(["list", "item"], p("zwei"), 3000),
        nested(["table", "row", "cell"], p(nested(["b", "i"], "drei", 3000)), 3000),
    )
)


def test_the_layout_is_that_of_the_example():
    def outline(root):
        return [
            (e.tag, dict(e.attrib), (e.text or "").split(), (e.tail or "").split())
            for e in root.iter()
        ]

    written = find(MORNING, "/*")[0]
    additions = "//t:note | //t:idno[@type='blog'] | //t:language[2]"
    for addition in written.xpath(additions, namespaces={"t": NAMESPACE}):
        addition.getparent().remove(addition)
    etree.strip_attributes(written, "indentLevel")

    example = etree.parse(shared("tei/example.xml")).getroot()
    for entry in example.iterfind(".//*[@generatedBy='human']"):  # which flux cannot know
        del entry.attrib["generatedBy"]

    assert outline(written) == outline(example)


def test_any_post_is_valid_against_both_schemas(tmp_path):
    jing, tei_all = program("jing", "jing"), shared("tei/tei_all.rng")
    posts = [MORNING, Post(), DEEP]

    @settings(seeded, max_examples=150)
    @given(POSTS)
    def collect(post):
        assert validate(to_tei(post, publisher=post.title or "")) == []
        posts.append(post)

    collect()
    documents = [to_tei(post, publisher="<\x00>") for post in posts]
    numbered = [replace(post, id=f"d{n}" if n % 2 else None) for n, post in enumerate(posts)]
    documents.append(b"".join(to_tei_corpus(numbered, publisher="x")))
    assert validate(documents[-1]) == []
    for number, document in enumerate(documents):
        (tmp_path / f"{number}.xml").write_bytes(document)
    for schema in (tei_all, SCHEMA):
        done = subprocess.run([jing, schema, *tmp_path.iterdir()], capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, "")


@settings(seeded, max_examples=60)
@given(bodies(st.text("ab <&\n", min_size=1, max_size=4)))
def test_the_string_value_has_the_words_of_the_text(body):
    post = Post(title="Titel", body=body, comments=(Comment(body=body), Comment(body=body)))

    assert find(post, "string(/*/t:text)").split() == ["Titel", *post.text.split() * 3]


def test_no_white_space_is_added_inside_a_paragraph():
    post = Post(body=(p(node("b", "Un"), node("i", node("b", "glaub")), node("code", "lich")),))

    assert find(post, "string(//t:post/t:p)") == "Unglaublich"


def test_code_keeps_its_white_space():
    code = "  if a < b:\r\n\treturn\n"

    assert find(Post(body=(node("quote", node("pre", code)),)), "string(//t:ab)") == code


def test_deep_nesting_keeps_the_text_and_suits_a_default_parser():
    assert find(DEEP, "string(/*/t:text)").split() == ["eins", "zwei", "drei"]


def test_characters_that_xml_forbids_neither_split_nor_join_words():
    assert find(Post(title="Ne\x00bel\x0cam\ud800 Fluss"), "string(//t:head)") == "Nebel am Fluss"


@pytest.mark.parametrize(
    ("date", "when"),
    [
        ("2014", ["2014"]),
        ("2014-05", ["2014-05"]),
        ("2014-05-03T10:07+02:00", ["2014-05-03T10:07:00+02:00"]),
        ("1890-05-03T10:07:01+00:53:28", ["1890-05-03T10:07:01"]),
        ("2014-02-30", []),
    ],
)
def test_dates(date, when):
    assert find(Post(date=date), "//t:post/@when") == when
    assert find(Post(date=date), "string(//t:date)") == date[:10]


def test_threads_survive_missing_and_repeated_ids():
    numbers = [(5, 7), (7, None), (7, 5), (None, 99), (8, 8)]
    post = Post(comments=tuple(Comment(id=own, parent=parent) for own, parent in numbers))

    ids = find(post, "//t:post[@replyTo]/@xml:id")
    assert [each if each[0] == "c" else "n" for each in ids] == ["c5", "c7", "n", "n", "c8"]
    assert find(post, "//@replyTo") == ["#c7", "#p", "#c5", "#p", "#p"]


@pytest.mark.parametrize(
    ("fields", "path", "value"),
    [
        ({"modified": "2015-01-02"}, "//t:date[@type='modification']/@when", "2015-01-02"),
        ({"post_id": 12}, "//t:idno[@type='postId']", "12"),
        ({"canonical_url": "http://a.example/"}, "//t:idno[@type='URL']", "http://a.example/"),
        ({"canonical_url": "http://a.example/"}, "//t:idno[@type='fetchedURL']", MORNING.url),
        ({"declared_language": "en-US"}, "//t:note[@type='declaredLanguage']", "en-US"),
        ({"language_confidence": 0.98765}, "//t:note[@type='languageConfidence']", "0.988"),
        ({"comments_stated": 0}, "//t:note[@type='commentsStated']", "0"),
        ({"comments": (Comment(type="pingback"),)}, "//t:post[@replyTo]/@type", "pingback"),
        ({"tdm_reserved": True}, "//t:availability/@status", "restricted"),
        ({"marks": {"shop": "a cart"}}, "//t:note[@type='mark'][@n='shop']", "a cart"),
        ({"licence": "CC BY [4]"}, "//t:licence", "CC BY [4]"),
        ({"gone": True}, "count(//t:note[@type='gone'])", "1"),
        ({}, "//t:note[@type='route']", "api"),
    ],
)
def test_the_header_has_what_a_citation_needs(fields, path, value):
    assert find(replace(MORNING, **fields), f"string({path})") == value


def test_no_posts_give_no_corpus():
    assert list(to_tei_corpus([], publisher="x")) == []
