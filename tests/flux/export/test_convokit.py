"""An export, as ConvoKit's own loader reads it."""

import json
import os
import subprocess
import sys

from extract.replies import with_replies
from flux import Selection, export_corpus
from tests.flux.export.corpora import GARDEN, comment, corpus_of, post
from tests.manual import blocks
from tests.support import ROOT, require

CONVOKIT = ROOT / ".venv/convokit"
DESCRIBE = """
import json
corpus.dump("again", base_path=".")
threads = list(Corpus("again").iter_conversations())
print(json.dumps({
    "are_trees": [thread.check_integrity(verbose=False) for thread in threads],
    "genres": sorted(str(thread.meta["genre"]) for thread in threads),
    "texts": {
        u.id[16:]: [u.speaker.id, u.reply_to and u.reply_to[16:], u.timestamp, u.text]
        for u in corpus.iter_utterances()
    },
}))
"""
COMMENTS = (
    comment(1, "Schön 𐌰!", author="Cy", date="2014-05-03T11:00"),
    comment(2, "Danke", author="Ann", parent=1),
    comment(3, "@Cy, @Ann: ja", author="Anonymous"),
    comment(4, "Spam", author="Shop"),
    comment(5, "Nein", author="CY", parent=4, date="2014"),
)
POSTS = [
    with_replies(post(1, "Eins", author="Ann", comments=COMMENTS, attributes={"genre": "diary"})),
    post(2, "Zwei", blog=GARDEN, date=None),
]


def test_convokit_loads_the_threads_as_the_manual_says(tmp_path):
    require(CONVOKIT.exists(), "ConvoKit is missing: install it as .ci/run does")
    corpus = corpus_of(tmp_path / "corpus", POSTS)
    selection = Selection(where=["writer!=Shop"])
    export_corpus(corpus, "convokit", tmp_path / "conversations", selection=selection)
    [example] = blocks(ROOT / "docs/threads.md", "python")
    # ConvoKit writes its settings into the home folder.
    places = {"PYTHONPATH": str(CONVOKIT), "HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    printed = subprocess.check_output(
        [sys.executable, "-c", example + DESCRIBE], cwd=tmp_path, env=os.environ | places, text=True
    )

    assert "owner 3 visitor 3" in " ".join(printed.split())
    assert "CorpusLoadWarning" not in printed
    assert json.loads(printed.splitlines()[-1]) == {
        "are_trees": [True, True],
        "genres": ["None", "diary"],
        "texts": {
            "1": ["Ann (fluss.example)", None, 1399075200, "Eins"],
            "1_c1": ["Cy (fluss.example)", "1", 1399114800, "Schön 𐌰!"],
            "1_c2": ["Ann (fluss.example)", "1_c1", None, "Danke"],
            "1_c3": ["[d0000000000000001_c3]", "1_c1", None, "@Cy, @Ann: ja"],
            "1_c5": ["Cy (fluss.example)", "1", None, "Nein"],
            "2": ["[unsigned] (garden.example/notes)", None, None, "Zwei"],
        },
    }
