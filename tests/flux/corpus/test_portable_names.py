"""A corpus made on one system must be whole when it is copied to another."""

import pytest

from flux import Corpus, Selection, define_subcorpus, list_subcorpora
from flux.errors import UsageError
from flux.settings import Settings


@pytest.mark.parametrize(
    ("name", "cause"),
    [("con", "Windows reserves"), ("AUX.verbs", "Windows reserves"), ("Control", "only in case")],
)
def test_a_subcorpus_gets_no_name_that_windows_would_lose(tmp_path, name, cause):
    corpus = Corpus.create(tmp_path, Settings())
    define_subcorpus(corpus, "control", Selection())
    with pytest.raises(UsageError, match=cause):
        define_subcorpus(corpus, name, Selection())
    assert list(list_subcorpora(corpus)) == ["control"]
