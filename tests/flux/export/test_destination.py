import hashlib
import json

import pytest

from flux.corpus.texts.selection import Selection
from flux.errors import UsageError
from flux.export.formats import export_corpus
from tests.flux.export.corpora import POSTS, ROSES, corpus_of

ENGLISH = Selection(lang=("en",))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("corpus"), POSTS)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_receipt_says_what_was_written(corpus, tmp_path):
    export_corpus(corpus, "csv", tmp_path / "a/b.csv", selection=ENGLISH)
    receipt = json.loads((tmp_path / "a/b.csv.export.json").read_text())
    assert (receipt["texts"], receipt["selection"]["lang"]) == (1, ["en"])
    digest = hashlib.sha256((tmp_path / "a/b.csv").read_bytes()).hexdigest()
    assert receipt["checksums"] == {"b.csv": digest}


def test_an_earlier_export_is_replaced_without_remains(corpus, tmp_path):
    export_corpus(corpus, "vrt", tmp_path / "out")
    export_corpus(corpus, "txt", tmp_path / "out")
    (tmp_path / "out/.DS_Store").write_text("x")
    export_corpus(corpus, "txt", tmp_path / "out", selection=ENGLISH)
    names = {path.name for path in contents(tmp_path)}
    assert names == {"out", "out.export.json", "metadata.csv", f"{ROSES.id}.txt"}


def test_a_file_format_goes_into_a_folder_that_is_named(corpus, tmp_path):
    export_corpus(corpus, "csv", tmp_path)
    export_corpus(corpus, "vrt", f"{tmp_path}/new/")
    assert (tmp_path / "corpus.csv").is_file()
    assert (tmp_path / "new/corpus.vrt").is_file()


@pytest.mark.parametrize("exported_before", [False, True])
@pytest.mark.parametrize(
    ("format", "own_file"),
    [("csv", "out"), ("vrt", "out.manatee"), ("txt", "out/notes.md"), ("csv", "out.export.json")],
)
def test_own_work_is_never_overwritten(corpus, tmp_path, format, own_file, exported_before):
    if exported_before:
        export_corpus(corpus, format, tmp_path / "out")
    (tmp_path / own_file).parent.mkdir(exist_ok=True)
    (tmp_path / own_file).write_text("my annotations")
    before = contents(tmp_path)
    with pytest.raises(UsageError, match="another name"):
        export_corpus(corpus, format, tmp_path / "out")
    assert contents(tmp_path) == before


def test_the_working_folder_is_not_replaced(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="which you are in"):
        export_corpus(corpus, "txt", ".")


@pytest.mark.parametrize("format", ["vrt", "parquet", "tei"])
def test_an_interrupted_export_changes_nothing(corpus, tmp_path, format):
    def interrupt(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    export_corpus(corpus, format, tmp_path / "out", selection=ENGLISH)
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        export_corpus(corpus, format, tmp_path / "out", progress=interrupt)
    assert contents(tmp_path) == before
