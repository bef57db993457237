import pytest

from extract.markup.document import Document
from extract.page import extract_document
from extract.rules import load_rules
from flux.posts.learn.body import learn_rules
from flux.settings import Settings
from tests.flux.clean.blogs import clean_blog
from tests.flux.clean.made_up import body, prose

SIGNATURE = "Anna writes about rivers and lives in Leeds with two cats."
# Themes that no rule knows, with more text beside the post than in it.
NAMED = """<div class="kiste w-{n}00"><div class="links"><div class="blatt gross">{text}</div></div>
<div class="rechts"><p>{other}</p><p>{other}</p></div></div>"""
NAMELESS = "<div><div><p>{other}</p><p>{other}</p></div><div>{text}</div></div>"
CLUTTERED = """<div class="blatt"><p class="zeile">Filed on day {n} by the night shift</p>{text}
<div class="mehr"><p>{other}</p></div></div>"""
KNOWN = '<article class="post hentry"><div class="entry-content">{text}</div></article>'


def example(theme, n, *endings):
    texts = [prose(n, 40), prose(n + 100, 40), *endings]
    content = theme.format(
        n=n, text="".join(f"<p>{t}</p>" for t in texts), other=prose(n + 200, 90)
    )
    page = f"""<html><head><title>Walk {n}</title></head>
    <body class="single single-post postid-{n}"><h1>Walk {n}</h1>{content}</body></html>"""
    return Document(page.encode()), f"https://blog.example/2020/05/walk-{n}/", body(*texts)


@pytest.mark.parametrize("theme", [NAMED, NAMELESS, CLUTTERED], ids=["named", "bare", "cluttered"])
def test_three_true_bodies_teach_the_rule_for_the_rest_of_the_blog(theme):
    rules = load_rules([learn_rules(example(theme, n) for n in range(1, 4))])
    for page, url, truth in (example(theme, n) for n in range(4, 10)):
        assert extract_document(page, url).body != truth
        assert extract_document(page, url, rules=rules).body == truth


def test_the_rule_removes_the_theme_and_recurrence_the_signature():
    examples = [example(NAMED, n, SIGNATURE) for n in range(1, 10)]
    rules = load_rules([learn_rules(examples[:2])])
    posts = [extract_document(page, url, rules=rules) for page, url, _ in examples]
    cleaned = clean_blog(lambda: iter(posts), Settings())
    assert [post.body for post in cleaned] == [truth[:-1] for *_, truth in examples]


def test_nothing_is_learnt_where_the_built_in_rules_are_right():
    assert learn_rules(example(KNOWN, n) for n in range(1, 4)) is None


@pytest.mark.parametrize("ending", ["", " […]"])
def test_excerpts_teach_no_rule_that_cuts_posts_short(ending):
    theme = KNOWN.replace("{text}", '<div class="lead">{text}</div><div>{other}</div>')
    examples = [example(theme, n) for n in range(1, 4)]
    excerpts = [(p, u, body(b[0], b[1].children[0] + ending)) for p, u, b in examples]
    assert learn_rules(excerpts) is None


@pytest.mark.parametrize(
    "page", [Document(b""), Document(b"\x00\xff"), example(NAMED, 7)[0]], ids=["0", "1", "2"]
)
def test_a_page_without_the_body_teaches_nothing(page):
    assert learn_rules([(page, "https://blog.example/a/", body(prose(1)))]) is None
