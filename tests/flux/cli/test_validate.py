import pytest

from flux import Corpus
from flux.settings import Settings
from tei.write import to_tei
from tests.support import flux
from tests.tei.posts import MORNING

VALID = to_tei(MORNING, publisher="Ufer")


def test_a_corpus_stands_for_its_tei_files(tmp_path):
    corpus = Corpus.create(tmp_path / "corpus", Settings()).path
    (corpus / "tei/blog").mkdir(parents=True)
    (corpus / "tei/blog/a.xml").write_bytes(VALID)
    (corpus / "tei/blog/._a.xml").write_bytes(b"\0")
    (corpus / "notes.xml").write_text("<notes/>")

    assert flux("validate", corpus, "-", input=VALID.decode()).stdout == "2 of 2 files valid\n"


def test_each_fault_is_printed_with_file_and_line(tmp_path):
    (tmp_path / "a.xml").write_bytes(VALID)
    (tmp_path / "ä.XML").write_bytes(VALID.replace(b"#c17", b"#c9"))
    (tmp_path / "b.xml").symlink_to("nowhere")
    line = VALID[: VALID.index(b"#c17")].count(b"\n") + 1

    assert flux("validate", ".", "--jobs", 2, cwd=tmp_path, expect=1).stdout.splitlines() == [
        "b.xml:1: cannot be read: No such file or directory",
        f'ä.XML:{line}: replyTo="#c9" points to no post',
        "1 of 3 files valid",
    ]


@pytest.mark.parametrize(("name", "code", "cause"), [("x", 2, "not exist"), (".", 1, "no .xml")])
def test_nothing_to_validate_is_an_error(run, tmp_path, name, code, cause):
    [line] = run("validate", tmp_path / name, expect=code).stderr.splitlines()

    assert cause in line
