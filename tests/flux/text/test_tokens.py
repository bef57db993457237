import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flux.errors import UsageError
from flux.text.somajo import load_somajo
from flux.text.tokens import count_tokens, sentences, tokenise


def spaced(found):
    return [" ".join(token for token, _ in sentence) for sentence in found]


@pytest.mark.parametrize(
    "token",
    [
        "https://a.example/x_(y)?a=1&b=%20#c", "www.example.org/a", "example.com",
        "a.b+c@d.example", ":-)", ";)", ":D", ":'(", "<3", "^^", "^_^", "-.-", "o_O", "xD",
        "👨‍👩‍👧", "👍🏽", "🇩🇪", "❤️", "1️⃣", "#früh", "@an_na", "O’Brien", "E-Mail", "Leser*innen",
        "3,50", "10:30", "1.2.2014", "z.B.", "Dr.", "हिन्दी", "می‌خواهم", "한국어", "...", "[…]",
        "[email]", "בארה״ב", 'צה"ל', "ג׳ון", "ինչո՞ւ", "۳٫۵", "๒๕๕๗", "https://a.example/wiki/東京",
        "example.se/bilder", "blog.example.fi", "ADO.NET", "Node.js", "photo.JPG", "AT&T", "C++",
        "keine:n", "Fahrer:in", "Lehrer/-innen", "jede*r", "étudiant·e·s", "ami.e.s", "ami(e)s",
        "tod@s", "EU:n", "col·lecció", "aujourd’hui", "rock'n'roll", "1914–1918", "f**k", ":S",
        ":3", "->", "***", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "🏳️‍🌈", "Donau\u00addampfer", "п'ять", "e.g.", "Ph.D.", "J.-P.",
        "[...]", "/etc/rc.local", "~/.ssh/config", r"C:\Users\ann", "web.config", "der*die", "1.º",
        "B-)", "y'all",
    ],
)  # fmt: skip
def test_stays_whole(token):
    assert tokenise(f"so {token} so") == ["so", token, "so"]
    assert tokenise(f"({token}, so") == ["(", token, ",", "so"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(see https://a.example/b).", "( see https://a.example/b ) ."),
        ("toll😀😀ja:)", "toll 😀 😀 ja :)"),
        ("and/or/else in /usr/bin.", "and / or / else in /usr/bin ."),
        ("#snow#sun#sea page#top", "#snow #sun #sea page # top"),
        ("❤️love", "❤️ love"),
        ("Note:Day one:(two)", "Note : Day one : ( two )"),
        ("我用Python写。", "我 用 Python 写 。"),
        ("ฉันชอบกินข้าว", "ฉัน ชอบ กิน ข้าว"),
        ("我们今天去北京", "我们 今天 去 北京"),
        ("今朝はコーヒーを", "今朝 は コーヒー を"),
        ("ខ្ញុំ\u200bចូលចិត្ត", "ខ្ញុំ ចូលចិត្ត"),
        ("A \u200b day\u200f.", "A day ."),
        ("访问www.example.org了解", "访问 www.example.org 了解"),
        ("https://a.example/b에서", "https://a.example/b 에서"),
        ("见https://a.example/，好", "见 https://a.example/ ， 好"),
    ],
)
def test_splits(text, expected):
    assert tokenise(text) == expected.split()
    assert count_tokens(text) == len(expected.split())


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "I|'m sure Ann|’s dogs|' toys ca|n't|, WO|N’T and should|n't|'ve"),
        ("en", "'|Tis|' is D'Arcy|'s add-on|, let 'em see the '90s at 5|pm"),
        ("en", "good|.|we left|.|Then f|(|x|) x) ok"),
        (
            "fr",
            "Qu’|est|-ce qu'|il y a|-t-il|? L'|Europe d’|aujourd’hui|, donne|-le|-moi|, va|-t'en",
        ),
        ("fr", "c'est-à-dire un rendez-vous ce jour|-là à N'Djamena|, l'|«|été|» et l' an"),
        ("fr", "quelqu'un jusqu'|au chef-d'œuvre|, M. Roy|, voir p. 3"),
        (None, "J'|adore|, it|'s peux|-tu"),
        ("it", "dell'|acqua un po' d'|oro|, trent'|anni nell'|800|, '|casa|'"),
        ("ca", "l'|home s'|ha d'|anar|-se|'n i donar|-li|-ho|, porta|'l"),
        ("pt", "chama|-se guarda-chuva|, vou fazê|-lo na segunda-feira"),
        ("ro", "s-|a dus într-|o zi"),
        ("nl", "'s avonds in 't dorp met auto's en zo'n hond"),
        ("de", "geht|'s z. B. am 3. Mai bzw. um 5|km"),
        ("tr", "Ankara'da O'nun kitabı|, 3. kat"),
        ("el", "σ'|αυτό απ' το σπίτι"),
        ("fi", "H&M:lle 2. kerta|, mm. vaa'an"),
        ("ru", "круто|)) и т. д."),
        ("sv", "t.ex. USA:s kung"),
        ("fr", "un jour|, p. ex. le lundi"),
    ],
)
def test_cuts_by_language(language, text):
    assert tokenise(text.replace("|", ""), language) == text.replace("|", " ").split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ja. Nein? doch!", ["Ja .", "Nein ?", "doch !"]),
        ("das war gut. dann kam er", ["das war gut .", "dann kam er"]),
        ("Dr. A. Roth kam am 3. Mai.", ["Dr. A. Roth kam am 3. Mai ."]),
        ("„Nein!“, rief er. „Doch.“ Gut.", ["„ Nein ! “ , rief er .", "„ Doch . “", "Gut ."]),
        ('"Why?" she asked... and left.', ['" Why ? " she asked ... and left .']),
        ("Toll! :-) 😀 Mehr", ["Toll ! :-) 😀", "Mehr"]),
        ("好。是。", ["好 。", "是 。"]),
        (" \n", []),
    ],
)
def test_sentences(text, expected):
    assert spaced(sentences(text)) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "1. She turned 40. | Then she moved."),
        ("de", "Am 3. Tag wurde sie 40. | Dann kam der 1. Mai."),
        ("cs", "Narodil se 3. května. | Bylo mu 40. | Ale žil."),
        ("ru", "Это написал проф. А. Б. Речкин в 2014 г. в Москве. | Это был я. | Да."),
        ("es", "Vino la Dra. Ruiz al mar. | Era azul."),
        ("fr", "Il a dit : « Bonjour. | Ça va ? » | Puis il est parti."),
        ("de", "Er ging. | »Halt!« | Sie blieb."),
        ("el", "Πού είσαι; | Δεν ξέρω."),
        ("en", "One; Two."),
        ("ar", "جاء د. أحمد. | هل رأيته؟ | نعم."),
        ("zh", "他来了。|“你好。”|她说。"),
        ("en", "See Fig. 3 and no. 7 of Jan. 9. | I said no. | Then plan B. | It held."),
        ("en", "We had figs, nuts etc. | The rest, e.g. The Times, Mr. Li took (!) home."),
        ("en", "What a day :) | We swam 😀 | I ❤ Paris. | Update: The end."),
        ("en", "It was in os.path.join all along; | The fix is short."),
        ("de", "König Ludwig II. ließ es bauen. | Es ist ca. 3 km lang :-) Meter für Meter."),
        ("nl", 'Hij zei het. | ,,Dat is dr. B. Plesch. " | Toen ging hij.'),
        ("it", "12. Vedi l'art. 941 del codice. | Poi basta."),
        ("tr", "Doç. Ali 3. katta. | Sonra geldi."),
        ("en", "See Eq. 7 in Sec. 2 of Chap. 3. | It is old."),
        ("de", "Das war z. B. u. a. so, s. S. 5. | Dann nicht mehr."),
        ("es", "Vive en EE. UU. desde ayer. | Es feliz."),
        ("hi", "वह आया। | हम गए।"),
    ],
)
def test_sentences_by_language(language, text):
    found = sentences(text.replace("|", ""), language)
    written = ["".join(token + " " * space for token, space in sentence) for sentence in found]
    assert list(map(str.strip, written)) == list(map(str.strip, text.split("|")))


@given(
    st.text(
        st.characters(exclude_categories=["Cs", "Cf"]) | st.sampled_from(" .:)a@字ก\u0301\u0600\n")
    )
)
def test_no_character_is_lost_and_no_token_holds_a_space(text):
    found = [pair for sentence in sentences(text) for pair in sentence]
    assert all(len(token.split()) == 1 for token, _ in found)
    assert "".join(token + " " * space for token, space in found).split() == text.split()


@given(
    st.lists(st.sampled_from([*" . . .,3zBéА:)'", "no", "Fig", "mgr", "The", "prof", "l'", "см"])),
    st.sampled_from([None, "de", "en", "fr", "ru"]),
)
def test_counting_agrees_with_cutting(pieces, language):
    text = "".join(pieces)
    assert count_tokens(text, language) == len(tokenise(text, language))
    assert "".join(tokenise(text, language)) == text.replace(" ", "")


def test_somajo_takes_its_languages_and_leaves_the_others():
    split = load_somajo()
    assert spaced(split("I don't know. Do you?", "en")) == ["I do n't know .", "Do you ?"]
    assert spaced(split("Am 3. Mai :-)", "de")) == ["Am 3. Mai :-)"]
    assert split("C'est ça.", "fr") == sentences("C'est ça.")


def test_missing_somajo_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "somajo", None)
    with pytest.raises(UsageError, match=r"flux-corpus\[somajo\]"):
        load_somajo()
