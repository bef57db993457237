import csv
import re
from collections import Counter
from dataclasses import replace

import pyarrow.parquet
import pytest

from extract.model import Drop, Node
from flux.corpus.former_writers import FORMER_WRITERS
from flux.errors import CorpusError, UsageError
from flux.export.formats import FORMATS, export_corpus
from flux.export.pseudonyms import Pseudonyms
from flux.store.pseudonym_key import FINGERPRINT_FILE, KEY_FILE, key_for_export
from tests.flux.corpus.stored import published, store
from tests.flux.export.corpora import (
    GARDEN,
    MORNING,
    POSTS,
    comment,
    corpus_of,
    exported,
    post,
    records,
)
from tests.flux.export.real_comments import judge_gold, precision_and_recall, threads
from tests.support import flux

PSEUDONYMS = Pseudonyms(b"k" * 32)


def hidden(text, *names, language="en"):
    """`text` in a thread of `names`, with <0> for the first one's pseudonym, and so on."""
    thread = tuple(comment(n, "x", author=a, language=language) for n, a in enumerate(names))
    result = PSEUDONYMS.apply(post(1, text, comments=thread, language=language)).text
    for number, name in enumerate(names):
        result = result.replace(PSEUDONYMS.for_name(name), f"<{number}>")
    return re.sub(r"user_[0-9a-f]{12}", "<?>", result)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Anna Müller", "Anna Müller, ANNA MÜLLER, anna müller", "<0>, <0>, <0>"),
        ("Anna Müller", "Frau Müller und Anna’s Annas Hut", "Frau <0> und <0>’s <0>s Hut"),
        ("Anna Müller", "@anna @AnnaMüller @anna_müller", "@<0> @<0> @<0>"),
        ("Anna Müller", "https://x.example/author/anna-müller/", "https://x.example/author/<0>/"),
        ("Anna", "Hannah, Annabel, Savanna", "Hannah, Annabel, Savanna"),
        ("Anna", "thanks anna for it", "thanks <0> for it"),
        ("Anna", "anna, that is so. bye, anna", "<0>, that is so. bye, <0>"),
        ("anna", "I think anna and Anna agree", "I think <0> and <0> agree"),
        ("~Anna~ ♥", "as Anna said", "as <0> said"),
        ("Anna from My Little Kitchen", "Anna in the Kitchen", "<0> in the Kitchen"),
        ("Rose", "Rose, a rose is a rose.", "<0>, a rose is a rose."),
        ("Will", "Will you? I will. Thanks Will!", "Will you? I will. Thanks <0>!"),
        ("Will", "Will, I agree with Will on it. @will", "<0>, I agree with <0> on it. @<0>"),
        ("The Cook", "The end is in The Times", "The end is in The Times"),
        ("me", "tell me, @me", "tell me, @<0>"),
        ("J. R. (Bob) [x]*", "so J. R. (Bob) [x]* said", "so <0> said"),
        ("Dr. Roth", "Dr. Roth asks Dr. Berg, not Roth", "<0> asks Dr. Berg, not <0>"),
        ("https://a.example", "see https://b.example", "see https://b.example"),
        ("kat99", "Kat99!", "<0>!"),
        ("Иван", "Спасибо, Иван!", "Спасибо, <0>!"),
        ("小明", "谢谢小明的评论", "谢谢<0>的评论"),
        ("민수", "민수님 감사", "<0>님 감사"),
        ("민수", "민수씨가 왔다", "<0>씨가 왔다"),
        ("王小明", "谢谢小明", "谢谢<0>"),
        ("山田太郎", "山田さんへ", "<0>さんへ"),
        ("דנה", "תודה לדנה", "תודה ל<0>"),
        ("مريم", "سمير ومریم", "سمير و<0>"),
        ("Işıl Demir", "Sevgiler, IŞIL DEMİR ve Işıl'a", "Sevgiler, <0> ve <0>'a"),
        ("MoritzMeyer", "Hallo Moritz, wie geht’s?", "Hallo <0>, wie geht’s?"),
        ("team", "Our team beat other teams.", "Our team beat other teams."),
        ("Paul", "Paul likes Paul Klee. Thanks Paul Roth", "<0> likes Paul Klee. Thanks <0> Roth"),
        ("Anna Müller", "mit Anna Müllers Hut", "mit <0> <0>s Hut"),
        ("Ann Lee", "Ann lives in Ann Arbor", "<0> lives in Ann Arbor"),
        ("Anna Roth | Tea Time", "as Roth says", "as <0> says"),
        ("Anna Roth", "by Anna Luise Roth Today", "by <0> Today"),
        ("Ana María Solano Vidal", "ask Solano or Vidal", "ask <0> or <0>"),
        ("Anna Roth", "in /home/anna/bin", "in /home/<0>/bin"),
        ("Anna", "谢谢Anna的", "谢谢<0>的"),
        ("Anna", "ask @stranger or @a@b.example @5pm", "ask @<?> or @[email] @5pm"),
    ],
)
def test_mentions(name, text, expected):
    assert hidden(text, name) == expected


@pytest.mark.parametrize(
    ("language", "name", "text"),
    [("ru", "Анна", "Анне"), ("ru", "Иван", "Иваном"), ("pl", "Kasia", "Kasiu"),
     ("el", "Νίκος", "Νίκο"), ("fi", "Anna", "Annalle")],
)  # fmt: skip
def test_declined_names(language, name, text):
    assert hidden(f"x {text} x", name, language=language) == "x <0> x"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Andrey Fedoseev", "Писал Андрею Федосееву про Андорру", "Писал <0> <0> про Андорру"),
        ("Olga", "Это от Ольги", "Это от <0>"),
        ("Alexei", "Как сказал Алексей", "Как сказал <0>"),
        ("Юлия", "Фото от Yulia и Julia", "Фото от <0> и <0>"),
    ],
)
def test_transliterated_names(name, text, expected):
    assert hidden(text, name, language="ru") == expected


@pytest.mark.parametrize(
    ("author", "text", "answer", "expected"),
    [
        ("x1", "My name is Ilka Tamm and so on", "Ilka knows", "My name is X X and so on|X knows"),
        ("x1", "hola me llamo ilka busco amigos", "ok", "hola me llamo X busco amigos|ok"),
        ("x1", "I am Very Happy", "ok", "I am Very Happy|ok"),
        ("x1", "ok", "Thanks for the hint Ilka! Thanks for the link to Acme.",
         "ok|Thanks for the hint X! Thanks for the link to Acme."),
        ("x1", "ok", "Great post Ilka, really", "ok|Great post X, really"),
        ("x1", "Thanks and happy Easter!", "Good point, Linux does",
         "Thanks and happy Easter!|Good point, Linux does"),
        ("mbjesq", "So it is.\nMBJ", "ok", "So it is.\nX|ok"),
        ("x1", "Sí.\nAna Solano Vidal (Lima)", "ok", "Sí.\nX X X (Lima)|ok"),
        ("x1", "Merci,\nSpatialement", "ok", "Merci,\nSpatialement|ok"),
        ("Jennifer", "ok", "I asked Jenny about it", "ok|I asked X about it"),
        ("Nicolas", "ok", "as Nico says", "ok|as X says"),
        ("Ilka Tamm", "ok", "Hi, Ilka Exhaustive list", "ok|Hi, X Exhaustive list"),
        ("AcmeMark", "Sorry.\nMark Tamm\nAcme Support", "I left Acme",
         "Sorry.\nX X\nAcme Support|I left Acme"),
        ("AcmeMark", "I work for Acme", "Mark, I left Acme", "I work for Acme|X, I left Acme"),
        ("AcmeMark", "Hi, I am Acme", "I like Acme", "Hi, I am X|I like X"),
        ("KDE user", "I use KDE daily", "so KDE is out", "I use KDE daily|so KDE is out"),
    ],
)  # fmt: skip
def test_names_in_a_comment_and_its_answer(author, text, answer, expected):
    thread = (
        comment(1, text, author=author, language="en"),
        comment(2, answer, author="admin", parent=1, language="en"),
    )
    found = PSEUDONYMS.apply(post(1, "KDE at Acme", language="en", comments=thread)).comments
    assert re.sub(r"user_\w{12}", "X", "|".join(each.text for each in found)) == expected


def test_one_german_comment_does_not_change_the_rules_for_the_others():
    thread = [comment(n, "Paul Klee and I", author="Paul", language="en") for n in range(1, 7)]
    thread += [comment(7, "Die Blumen! Ich gab Paul Blumen", author="Jo", language="de")]
    thread += [comment(8, "I like Paul Klee", author="Jo", language="en")]
    *_, german, english = PSEUDONYMS.apply(post(1, language="en", comments=tuple(thread))).comments
    assert "Paul" not in german.text
    assert english.text == "I like Paul Klee"


def test_greetings_and_signatures_give_further_names():
    thread = (
        comment(1, "Well said.", "Best wishes, Suzie", author="gardenfan", language="en"),
        comment(2, "Thanks Sue! Suzie is right.", author="admin", parent=1, language="en"),
        comment(3, "Hello All, thanks Again. Love Berlin in May.", author="x1", language="en"),
    )
    name = PSEUDONYMS.for_name("gardenfan")
    assert [c.text for c in PSEUDONYMS.apply(post(1, language="en", comments=thread)).comments] == [
        f"Well said.\n\nBest wishes, {name}", f"Thanks {name}! {name} is right.", thread[2].text,
    ]  # fmt: skip


@pytest.mark.parametrize("blogs", [1, 2])
def test_the_corpus_tells_words_from_names(tmp_path, blogs):
    thread = (comment(1, "Kuchen mag auch Jule. Hallo Kuchen!", author="Jule Kuchen"),)
    others = [
        post(n, text, blog=f"https://b{n % blogs}.example/")
        for n, text in enumerate(["Wir essen einen Kuchen mit Jule.", "Es war ein guter Kuchen."])
    ]
    corpus = corpus_of(tmp_path, [*others, post(7, blog="https://b0.example/", comments=thread)])
    (text,) = [c["text"] for r in records(corpus, pseudonymise=True) for c in r["comments"]]
    assert re.sub(r"user_\w+", "X", text) == "Kuchen mag auch X. Hallo X!"


def test_lists_of_words_change_the_replacements_which_are_listed(tmp_path):
    corpus = corpus_of(tmp_path / "corpus", [MORNING])
    (tmp_path / "keep").write_text("benedikt\n")
    (tmp_path / "hide").write_text("über dem Fluss\n", encoding="mac-roman")
    done = flux(
        "export", corpus.path, "--pseudonymise", "--keep-words", tmp_path / "keep",
        "--hide-words", tmp_path / "hide", "--encoding", "mac-roman",
        "--replacements", tmp_path / "list.csv",
    )  # fmt: skip
    with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert sorted((row["comment"], row["field"], row["original"]) for row in rows) == [
        ("", "author", "Annegret Quell"), ("", "text", "über dem Fluss"),
        ("c7", "author", "Benedikt"), ("c7", "text", "Annegret"),
        ("c8", "author", "Annegret Quell"),
    ]  # fmt: skip
    assert set(re.findall(r"user_\w+", done.stdout)) == {row["replacement"] for row in rows}
    assert "Danke, Benedikt." in done.stdout
    assert (tmp_path / "list.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"replacements": "out/list.csv"}, "outside the export"),
        ({"replacements": "words"}, "no list of replacements"),
        ({"keep_words": "words", "hide_words": "words"}, "both"),
        ({"hide_words": "absent"}, "absent"),
        ({"hide_words": "words", "pseudonymise": False}, "need --pseudonymise"),
    ],
)
def test_wrong_lists_write_nothing(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words").write_text("Nebel\n")
    with pytest.raises(UsageError, match=cause):
        export_corpus(
            corpus_of(tmp_path / "c", POSTS), "txt", "out", **{"pseudonymise": True} | options
        )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c", "words"]


def _texts(corpus):
    found = records(corpus, pseudonymise=True, split_comments=True)
    return [re.sub(r"user_\w{12}", "X", record["text"]) for record in found]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Isaura Tellmark", "as Isaura Tellmark said", "as X said"),
        ("Isaura Tellmark", "Isaura's hat, Ms Tellmark, @isauratellmark", "X's hat, Ms X, @X"),
        ("Céline", "I met Celine and CÉLINE", "I met X and X"),
        ("MoritzMeyer", "ask Moritz or moritzmeyer", "ask X or X"),
        ("王小明", "谢谢王小明的评论", "谢谢X的评论"),
        ("Jean-Luc", "with Jean-Luc there", "with X there"),
        ("Tom Waits", "I like Tom Jones. Tom sings.", "I like Tom Jones. Tom sings."),
        ("ted", "a talk at TED, says Ted", "a talk at TED, says X"),
        ("Ann Cash", "a song by Johnny Cash", "a song by Johnny Cash"),
        ("Will", "Will you? I will. Thanks Will!", "Will you? I will. Thanks X!"),
    ],
)
@pytest.mark.parametrize("fate", ["kept", "dropped", "gone"])
def test_a_writer_is_hidden_on_the_whole_blog(tmp_path, name, text, expected, fate):
    naming = post(1, text, language="en")
    elsewhere = post(3, text, language="en", blog=GARDEN)
    thread = post(2, "x", comments=(comment(1, "x", author=name),))
    thread = replace(thread, drop=Drop.SHORT) if fate == "dropped" else thread
    corpus = corpus_of(tmp_path, [naming, thread, elsewhere])
    if fate == "gone":
        store(corpus, [naming, replace(thread, comments=())])
    found = _texts(corpus)
    assert expected in found
    assert "@" in text or text in found  # on the other blog


def test_a_name_that_has_left_is_kept_unreadable_and_outlasts_a_lost_file(tmp_path):
    naming = post(1, "Isaura war da.")
    thread = post(2, "x", comments=(comment(1, "x", author="Isaura Tellmark"),))
    corpus = store(corpus_of(tmp_path, [naming, thread]), [naming, replace(thread, comments=())])
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert not [file for file in files if b"tellmark" in file.read_bytes().lower()]
    (tmp_path / FORMER_WRITERS).unlink()
    assert "X war da." in _texts(corpus)
    published(corpus)
    assert (tmp_path / FORMER_WRITERS).exists()


def test_the_one_who_is_answered_is_hidden_whatever_stands_around():
    thread = (
        comment(1, "Die Sarah war da, die Sarah.", author="Sarah"),
        comment(2, "Ach Sarah du Liebe", author="Jule", parent=1),
    )
    assert "Sarah" not in PSEUDONYMS.apply(post(1, comments=thread)).comments[1].text


def test_a_misspelt_name_is_hidden():
    thread = (comment(1, "x", author="Melissa"), comment(2, "So wie Mellisa meint.", author="Jo"))
    found = PSEUDONYMS.apply(post(1, comments=thread)).comments
    assert found[1].text == f"So wie {found[0].author} meint."


def test_code_stays_whole_except_for_a_writers_own_name():
    listing = '@app.route("/") @decorated rose = 0123456789 # by Anna Rose'
    body = (
        Node("pre", (listing,)),
        Node("p", ('{"@type": 1} and @media, @Entity(x) or ', Node("code", ("@wraps",)))),
    )
    before = post(1, author="Anna Rose", body=body)
    name = PSEUDONYMS.for_name("Anna Rose")
    assert PSEUDONYMS.apply(before).text == before.text.replace("Anna Rose", name)


def test_real_comments():
    counts = sum(judge_gold(threads()).values(), Counter())
    precision, recall = precision_and_recall(counts)
    assert counts["comments"] >= 300
    assert precision >= 0.93
    assert recall >= 0.93


def test_a_first_name_that_two_share_is_given_to_neither():
    assert hidden("Anna Roth, Anna Berg, Anna", "Anna Roth", "Anna Berg") == "<0>, <1>, <?>"


@pytest.mark.parametrize(
    "address",
    ["a.b+c@mail.example.org", "jörg@müller.example", "anna (at) mail.example", "a@b.example",
     "anna[at]mail[dot]example", "anna at mail dot example", "anna @ mail.example"],
)  # fmt: skip
def test_addresses_are_masked(address):
    assert hidden(f"Write to {address}.", "Anna") == "Write to [email]."


@pytest.mark.parametrize(
    "number",
    ["+49 30 1234567", "+49 (0)30 123 45-67", "030/1234567", "0171 - 123 45 67", "(030) 1234567",
     "(555) 123-4567", "555-123-4567", "+1 555.123.4567", "06 12 34 56 78", "06.12.34.56.78",
     "020 7946 0958", "004930123456", "+8613800138000", "555 123 4567", "۰۹۱۲۵۵۵۰۱۰۰",
     "０３－１２３４－５６７８", "13800138000", "8 (912) 555-01-00"],
)  # fmt: skip
def test_phone_numbers_are_masked(number):
    assert hidden(f"Use {number}, please.") == "Use [phone], please."


def test_a_number_of_any_shape_is_masked_after_a_word_for_telephone():
    assert hidden("Tel.: 123456 or call me at 555-1234") == "Tel.: [phone] or call me at [phone]"


@pytest.mark.parametrize(
    "text",
    ["01.02.2014", "01/02/2014 10:30", "2014-01-02", "1914-1918", "1.000.000", "0.12345678",
     "3,014159265", "ISBN 0-306-40615-2", "978-3-16-148410-0", "08.00 - 18.00", "192.168.100.1",
     "10 000 000", "01.02. - 03.04.2014", "+10.000.000", "look at example.org", "3 @ 4.50"],
)  # fmt: skip
def test_other_numbers_stay(text):
    assert hidden(f"It is {text} now") == f"It is {text} now"


def test_markup_inside_a_name_or_address_hides_nothing_and_survives():
    line = ("Hi ", Node("b", ("An",)), Node("i", ("na",)), "! a@", Node("b", ("b.example ok",)))
    quote = Node("quote", (Node("p", (*line, Node("br"), "Anna")),))
    result = PSEUDONYMS.apply(post(1, author="Anna", body=(quote,))).body[0].children[0]
    name = PSEUDONYMS.for_name("Anna")
    assert result.children == (
        "Hi ", Node("b", (name,)), "! [email]", Node("b", (" ok",)), Node("br"), name,
    )  # fmt: skip


@pytest.mark.parametrize("format", FORMATS)
def test_no_name_and_no_key_is_in_any_file(format, tmp_path):
    leaky = replace(
        MORNING,
        title="Annegret erzählt",
        authors=("Annegret Quell", "Benedikt"),
        reblog_of="https://benedikt.example/a/",
        blog_title="Annegrets Blog",
        tags=("annegret", "Benedikt"),
        categories=("Von Annegret Quell",),
        links=("https://social.example/xannegretx", "mailto:benedikt@mail.example"),
        rules={"template": "Yours, Annegret"},
        marks={"shop": "annegrets-shop"},
        canonical_url="https://annegret.example/",
        comments=(*MORNING.comments, comment(9, "x", type="pingback", author="Hut | Annegret")),
    )
    dropped = post(2, "x", drop=Drop.SPAM, drop_detail="by Benedikt")
    corpus = corpus_of(tmp_path / "corpus", [leaky, dropped])
    key_for_export(corpus.path)
    secrets = f"annegret|quell|benedikt|{(corpus.path / KEY_FILE).read_text().strip()}"

    def written(name, **options):
        export_corpus(
            corpus,
            format,
            tmp_path / name / "out",
            dropped=FORMATS[format].takes_dropped,
            **options,
        )
        if format == "parquet":
            return str(pyarrow.parquet.read_table(tmp_path / name / "out").to_pylist())
        files = [file for file in (tmp_path / name).rglob("*") if file.is_file()]
        return "".join(file.read_text(encoding="utf-8") for file in files).lower()

    assert not re.findall(secrets, written("hidden", pseudonymise=True), re.IGNORECASE)
    assert format == "manifest" or re.search(secrets, written("plain"), re.IGNORECASE)


def test_pseudonyms_depend_on_a_private_key_that_is_made_on_first_use(tmp_path):
    one, other = corpus_of(tmp_path / "one", POSTS), corpus_of(tmp_path / "other", POSTS)
    exported(one)
    assert not (one.path / KEY_FILE).exists()
    first = exported(one, pseudonymise=True)
    assert (one.path / KEY_FILE).stat().st_mode & 0o777 == 0o600
    assert exported(one, pseudonymise=True) == first != exported(other, pseudonymise=True)


def test_a_new_key_is_announced_since_it_changes_all_pseudonyms(tmp_path, caplog):
    corpus = corpus_of(tmp_path, POSTS)
    caplog.set_level("INFO", "flux")
    exported(corpus, pseudonymise=True)
    assert "Made the key" in caplog.text
    caplog.clear()
    exported(corpus, pseudonymise=True)
    assert "Made the key" not in caplog.text


def test_columns_of_the_user_hide_names_too():
    found = PSEUDONYMS.apply(post(1, author="Anna", attributes={"owner": "Anna"}))
    assert found.attributes == {"owner": found.author}


def test_a_pseudonym_never_changes():
    assert PSEUDONYMS.for_name(" ANNA  Mu\u0308ller") == "user_88ed091e486c"


def test_a_damaged_key_is_neither_used_nor_replaced(tmp_path):
    corpus = corpus_of(tmp_path, POSTS)
    (tmp_path / KEY_FILE).write_text("abcd")
    with pytest.raises(CorpusError, match="damaged"):
        exported(corpus, pseudonymise=True)
    assert (tmp_path / KEY_FILE).read_text() == "abcd"


def test_a_lost_key_stops_the_export_until_it_is_restored_or_given_up(tmp_path):
    corpus = corpus_of(tmp_path, POSTS)
    first, key = exported(corpus, pseudonymise=True), (tmp_path / KEY_FILE).read_bytes()
    (tmp_path / KEY_FILE).unlink()
    with pytest.raises(CorpusError, match="is missing"):
        exported(corpus, pseudonymise=True)
    assert KEY_FILE in flux("check", tmp_path, expect=1).stdout
    (tmp_path / KEY_FILE).write_bytes(key)
    assert exported(corpus, pseudonymise=True) == first
    (tmp_path / KEY_FILE).unlink()
    (tmp_path / FINGERPRINT_FILE).unlink()
    assert exported(corpus, pseudonymise=True) != first


def test_a_writer_who_signs_with_a_surname_is_no_stranger():
    signed = comment(1, "Ask Paul Klee about it.\nPaul Roth", author="Paul")
    [result] = PSEUDONYMS.apply(post(1, "Tea", comments=(signed,))).comments
    assert result.text.count("Paul") == result.text.count("Paul Klee") == 1
