import pytest

from tei.validate import validate
from tei.write import to_tei, to_tei_corpus
from tests.support import shared
from tests.tei.posts import MORNING

DOCUMENT = to_tei(MORNING, publisher="Ufer").decode()


def test_the_example_is_valid():
    assert validate(shared("tei/example.xml").read_bytes()) == []


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('replyTo="#c17"', 'replyTo="#c99"', 'replyTo="#c99" points to no post'),
        ('replyTo="#c17"', 'replyTo="#u1"', 'replyTo="#u1" points to no post'),
        ('who="#u2"', 'who="u2"', 'who="u2" points to no person'),
        ('<hi rendition="#i"', '<hi rendition="#x"', 'rendition="#x" points to no rendition'),
        ('xml:id="c18"', 'xml:id="c17"', 'xml:id="c17" is used twice'),
        ("<p>Bei Köln.</p>", "<div>Bei Köln.</div>", "div"),
        ("<lb/>", "<blink/>", "blink"),
        ("<item>Thermoskanne</item>", "<item><blink/></item>", "blink"),
        ('when="2014-05-04"', 'when="4. Mai"', "when"),
        ('when="2014-05-04"', 'colour="red"', "colour"),
        ("Bei Köln.", "Bei & Köln", "not well-formed"),
        ("Bei Köln.", "Bei&nbsp;Köln", "nbsp"),
        ("ns/1.0", "ns/2.0", "the root is"),
    ],
)
def test_a_fault_is_named_with_its_line(right, wrong, cause):
    line = DOCUMENT[: DOCUMENT.index(right)].count("\n") + 1

    faults = validate(DOCUMENT.replace(right, wrong).encode())

    assert [fault.line for fault in faults] == [line]
    assert cause in faults[0].cause


@pytest.mark.parametrize("document", [b"", b"\x1f\x8b\x00", DOCUMENT.encode()[:900]])
def test_what_is_not_xml_is_a_fault(document):
    [fault] = validate(document)

    assert "not well-formed" in fault.cause


def test_entities_are_not_read(tmp_path):
    (tmp_path / "part").write_text("<broken")
    doctype = f'<!DOCTYPE TEI [<!ENTITY part SYSTEM "{(tmp_path / "part").as_uri()}">]>\n<TEI '
    document = DOCUMENT.replace("<TEI ", doctype).replace("Bei Köln.", "&part;")

    assert [(f.line, f.cause) for f in validate(document.encode())] == [
        (2, "a DOCTYPE is not allowed")
    ]


def test_ids_must_be_unique_in_a_whole_corpus():
    faults = validate(b"".join(to_tei_corpus([MORNING, MORNING], publisher="Ufer")))

    assert f'xml:id="{MORNING.id}" is used twice' in [fault.cause for fault in faults]
