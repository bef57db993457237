import pytest

from extract.model import Drop
from flux.clean.filters import check_filters, judge
from flux.errors import UsageError
from flux.settings import Settings
from flux.text.words import count_words
from tests.flux.clean.made_up import post, prose

TEXT = prose(1)
BY_SA = "https://creativecommons.org/licenses/by-sa/3.0/de/"
CC0 = "http://creativecommons.org/publicdomain/zero/1.0/"


@pytest.mark.parametrize(
    ("item", "settings", "drop", "despite_keep_all"),
    [
        (post(prose(1, 20)), {}, None, False),
        (post(prose(1, 19)), {}, "short", False),
        (post(TEXT, date=None), {}, "undated", False),
        (post(TEXT, date=None), {"keep_undated": True}, None, False),
        (post(TEXT, language="en"), {"lang": ("de",)}, "language", False),
        (post(TEXT), {"lang": ("de",)}, "language", False),
        (post(TEXT, language="de"), {"lang": ("fr", "ger")}, None, False),
        (post(TEXT, marks={"spam": "x"}), {}, "spam", False),
        (post(TEXT, marks={"shop": "x"}), {}, None, False),
        (post(TEXT, marks={"shop": "x"}), {"drop_marked": ("shop",)}, "spam", False),
        (post(TEXT, tdm_reserved=True), {}, "opted_out", True),
        (post(TEXT, tdm_reserved=True), {"keep_tdm_reserved": True}, None, False),
        (post(TEXT, gone=True), {"drop_gone": False}, None, False),
        (post(TEXT, gone=True), {}, "gone", True),
        (post(TEXT), {"licence": ("cc",)}, "licence", True),
        (post(drop=Drop.PROTECTED), {}, "protected", True),
    ],
)
def test_each_filter_and_what_keep_all_does_to_it(item, settings, drop, despite_keep_all):
    assert judge(item, Settings(**settings)).drop == drop
    lenient = judge(item, Settings(**settings, keep_all=True))
    assert lenient.drop == (drop if despite_keep_all else None)


@pytest.mark.parametrize(
    ("licence", "wanted", "others"),
    [
        (BY_SA, ["by-sa", "CC BY-SA", "cc-by-sa-3.0", "cc", BY_SA], ["by", "by-sa-4.0", "cc0"]),
        (CC0, ["cc0", "CC0-1.0", "any"], ["pdm", "by"]),
    ],
)
def test_licences_go_by_their_usual_names(licence, wanted, others):
    for name in wanted + others:
        settings = Settings(licence=(name,))
        check_filters(settings)
        assert (judge(post(TEXT, licence=licence), settings).drop is None) == (name in wanted)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It's a well-known fact – isn't it ?", 6),
        ("我们 今天 去 北京 。".replace(" ", ""), 4),
        ("今日 は 天気 が いい ので 公園 へ 行く".replace(" ", ""), 9),
        ("ฉัน ชอบ กิน ข้าว".replace(" ", ""), 4),
        ("ዛሬ፡ጠዋት፡ሄድን።ከዚያም፡ተመለስን።", 5),
        ("आज मौसम बहुत अच्छा है", 5),
    ],
)
def test_word_counts_are_fair_to_every_script(text, words):
    assert count_words(text) == words


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"lang": ("german",)}, "not a language code"),
        ({"lang": ("de,en",)}, "Repeat --lang"),
        ({"lang": ("gsw",)}, "cannot be identified"),
        ({"licence": ("gpl",)}, "by-nc-sa"),
        ({"drop_marked": ("ads",)}, "spam, adult, shop"),
        ({"similarity": 80}, "similarity must be 1 or less"),
        ({"min_words": -1}, "min_words must be 0 or more"),
        ({"sample": 0}, "sample must be 1 or more"),
        ({"max_posts_per_blog": 0}, "max_posts_per_blog must be 1 or more"),
    ],
)
def test_a_bad_value_names_its_cause(settings, cause):
    with pytest.raises(UsageError, match=cause):
        check_filters(Settings(**settings))
