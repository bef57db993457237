import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from extract.model import Comment, Node
from flux.text.language import (
    IDENTIFIABLE,
    identify,
    language_codes,
    normalise_language,
    with_languages,
)
from tests.flux.clean.made_up import body, post

GERMAN = (
    "Am Sonntag sind wir früh aufgestanden und am Fluss entlang bis zur alten Mühle gewandert. "
)
ENGLISH = "On Sunday we got up early and walked along the river as far as the old mill. "


@pytest.mark.parametrize(
    ("code", "tags"),
    [
        ("de", ["de", "de-AT", "de_DE", "ger", "deu", " DE ", "de_DE_formal", "de-DE, en"]),
        ("no", ["no", "nb-NO", "nob", "nor"]),
        ("zh", ["zh-Hant-TW", "chi", "cmn"]),
        ("he", ["iw", "he-IL"]),
        ("tl", ["tl", "fil", "tgl"]),
        ("yue", ["yue-HK"]),
        (None, [None, "", "und", "zxx", "xx", "x-default", "german", "{{lang}}"]),
    ],
)
def test_tags_of_one_language_group_together(code, tags):
    assert {normalise_language(tag) for tag in tags} == {code}


def test_every_language_of_the_model_has_a_code_that_lang_accepts():
    labels = set(LanguageIdentifier.from_model_file(MODEL_FILE).labels) - {"zxx"}
    codes = {normalise_language(label) for label in labels}
    assert codes == IDENTIFIABLE
    assert len(codes) == len(labels)
    assert {normalise_language(code) for code in codes} == codes


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        (GERMAN.upper(), "de"),
        ("omg dis is sooo good lol i dey laugh, u shud try it", "en"),
        ("今天天气很好，我们去公园散步。", "zh"),
        ("วันนี้อากาศดีมาก เราไปเดินเล่นที่สวน", "th"),
        (":-) 123", None),
        ("https://example.org/some/english/words", None),
    ],
)
def test_identify(text, language):
    assert identify(text).language == language


def test_the_text_is_trusted_over_the_declaration():
    result = with_languages(post(GERMAN, declared_language="en-US"))
    assert (result.language, result.declared_language) == ("de", "en")
    assert 0.9 < result.language_confidence <= 1


def test_neither_code_nor_a_few_words_in_another_script_decide():
    code = Node("pre", ("if the file is not found then print the error and return false\n" * 30,))
    assert with_languages(post(GERMAN * 3, code)).language == "de"
    assert with_languages(post(f"{ENGLISH} (痴漢に注意してください) " * 9)).language == "en"
    assert (
        identify("今日は new iPhone case を買いました。とても気に入っています。").language == "ja"
    )


def test_an_opening_quotation_does_not_decide():
    assert with_languages(post(ENGLISH * 8, GERMAN * 30)).language == "de"


@pytest.mark.parametrize(("declared", "language"), [("fr_FR", "fr"), (None, None)])
def test_a_post_too_short_to_tell_takes_the_declared_language(declared, language):
    result = with_languages(post("Wow!", declared_language=declared))
    assert (result.language, result.language_confidence) == (language, None)


@pytest.mark.parametrize(
    ("text", "language", "inherited"),
    [
        (":-)", "de", True),
        ("Super!", "de", True),
        ("", "de", True),
        ("Was für ein schöner Ausflug!", "de", False),
        ("Lovely pictures, where is this mill?", "en", False),
        ("lol thats so cool dude i luv it", "en", False),
        ("とても綺麗ですね", "ja", False),
    ],
)
def test_comments_have_their_own_language_or_inherit(text, language, inherited):
    (comment,) = with_languages(post(GERMAN, comments=(Comment(body=body(text)),))).comments
    assert (comment.language, comment.language_inherited) == (language, inherited)


@pytest.mark.parametrize(
    ("tag", "stated"),
    [("de-AT", "deu"), ("ger", "deu"), ("nb", "nor"), ("no", "nob"), ("zh", "zho"), ("tl", "tgl")],
)
def test_a_language_is_found_under_the_code_of_an_index(tag, stated):
    assert stated in language_codes(tag)
    assert "eng" not in language_codes(tag)


def _restyled(text, first):
    return "".join(chr(first + ord(c) - ord("a")) if "a" <= c <= "z" else c for c in text.lower())


@pytest.mark.parametrize(("text", "language"), [(GERMAN, "de"), (ENGLISH, "en")])
@pytest.mark.parametrize(
    "style",
    [
        lambda text: f"{text.upper()} ok",
        str.title,
        lambda text: "".join(c.upper() if n % 2 else c for n, c in enumerate(text)),
        lambda text: _restyled(text, ord("ａ")),
        lambda text: _restyled(text, ord("𝐚")),
        lambda text: _restyled(text, ord("ⓐ")),
        lambda text: _restyled(text, ord("🅰")),
        lambda text: text.translate(str.maketrans("adehimnortuw", "ᴀᴅᴇʜɪᴍɴᴏʀᴛᴜᴡ")),
        lambda text: "\u0336".join(text),
    ],
)
def test_capitals_and_styled_letters_are_no_other_language(text, language, style):
    assert with_languages(post(style(text))).language == language


def test_listings_give_no_language_even_to_a_text_that_has_little_else():
    code = Node("pre", ("# check whether this seed should be planted\n" * 20,))
    result = with_languages(post(code, declared_language="fr", comments=(Comment(body=(code,)),)))
    assert (result.language, result.comments[0].language) == ("fr", "fr")


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("bye bye", {"de"}),
        ("lourd a vomir..", {"de"}),
        ("la science Fiction est mon opium.", {None, "fr"}),
        ("Chào ông, chào bà. Bác có khoẻ không?", {"vi"}),
        ("Mae'r felin yn hardd iawn, diolch am y lluniau hyfryd o'r afon.", {"cy"}),
    ],
)
def test_a_language_far_from_the_blogs_needs_good_evidence(text, languages):
    result = with_languages(post(GERMAN, comments=(Comment(body=body(text)),)), {"de"})
    assert result.comments[0].language in languages


def test_a_long_post_in_no_clear_language_is_undetermined():
    names = post("Kawa Tomo, Mbeki Zulu, Okoro Nwosu, Tiki Mana, Lulu Wana, Bako Sani, " * 3)
    assert with_languages(names).language is not None
    assert with_languages(names, {"fr"}).language is None
