import pickle
import re

import pytest

from extract.body.convert import convert_markup
from extract.rules import RuleError, load_rules
from tests.extract.pages import page, read
from tests.support import ROOT


def test_the_documented_rules_come_first_and_are_named_in_the_record():
    toml = re.search(r"```toml\n(.*?)```", (ROOT / "docs/theme-rules.md").read_text("utf-8"), re.S)[
        1
    ]
    theme = (
        '<div class="story"><p>Mine.</p><p class="promo-box">Buy</p><p>Thanks for reading!</div>'
        '<div id="credits"><img alt="Bo Lind"></div>'
    )
    rules = pickle.loads(pickle.dumps(load_rules([toml])))
    post = read(page(after=theme), rules=rules)
    assert (post.text, post.author, post.title) == ("Mine.", "Bo Lind", "A walk")
    assert (post.rules["body"], post.rules["author"]) == ("my-theme", "my-theme")


def test_clutter_by_xpath_holds_for_pages_and_for_the_api():
    rules = load_rules(["[[clutter]]\nname = 'x'\nxpath = '//p[@data-x]'"])
    assert "Buy" not in read(page("<p data-x>Buy</p>"), rules=rules).text
    assert convert_markup("<p data-x>Buy</p>", rules=rules).body == ()


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[[body", "not TOML"),
        ("[[text]]\nname = 'x'", "no field is called 'text'"),
        ("[body]\nname = 'x'", "start each body rule with [[body]]"),
        ("[[body]]\nanchor = '.a'", "has no name"),
        ("[[body]]\nname = 'x'", "rule 'x' needs anchor or xpath"),
        ("[[body]]\nname = 'x'\ncss = 'a'", "unknown key 'css'"),
        ("[[body]]\nname = 'x'\nanchor = 'div.a'", "the anchor 'div.a' is none of"),
        ("[[body]]\nname = 'x'\nanchor = 3", "must be a string or a list"),
        ("[[body]]\nname = 'x'\nxpath = '//['", "bad XPath"),
        ("[[body]]\nname = 'x'\nxpath = 'count(//p)'", "neither elements nor text"),
        ("[[clutter]]\nname = 'x'\nnames = '.a'", "no bare class or id"),
    ],
)
def test_a_wrong_rule_is_named(toml, message):
    with pytest.raises(RuleError, match=re.escape(message)):
        load_rules([toml])
