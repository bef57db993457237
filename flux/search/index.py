"""Writing the index: for each part of a snapshot, one file of tables under search/.

word.lexicon, word.ids   each distinct token, and for each token of the part its row there
terms                    for each row of the lexicon, the units that plain queries match;
                         null if that is only the word itself, with ASCII letters in lower case
sentences                the number of tokens, whether it opens a paragraph, and is quoted
texts                    the number of tokens, the post, and the place in it: 0, then the comments
facets                   a column for each facet, and a row for each text

Several terms or values are one string, with `SEPARATOR` between them: lists compress badly.
"""

import unicodedata
from array import array
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyarrow as pa

from flux.corpus.snapshot import Part, Snapshot
from flux.corpus.texts.facets import facets
from flux.engine import Engine
from flux.progress import Progress, silent
from flux.search.arrays import Encoder, booleans, numeric, strings
from flux.search.part_tokens import texts_in, tokens_edition, value_tables
from flux.search.table_files import has_tables, write_tables
from flux.text.search_terms import terms
from flux.text.tokens import sentences

SEPARATOR = "\x1f"
_NULL = "\0"


def update_index(
    snapshot: Snapshot, engine: Engine | None = None, progress: Progress = silent
) -> int:
    """Index the parts that have no index, and return how many posts had to be read for that."""
    missing = [
        part
        for part in snapshot.parts()
        if part.kept and not has_tables(index_path(snapshot, part))
    ]
    for done, _ in enumerate((engine or Engine()).map(partial(write_index, snapshot), missing), 1):
        progress("Indexing", done, len(missing))
    return sum(part.kept for part in missing)


def index_path(snapshot: Snapshot, part: Part) -> Path:
    edition = tokens_edition(__name__, facets.__module__)
    return snapshot.derived("search", part, f"{edition}.index")


def write_index(snapshot: Snapshot, part: Part) -> None:
    path = index_path(snapshot, part)
    write_tables(path, _tables(snapshot, part))
    for outdated in set(path.parent.glob(f"{part.name}.*")) - {path}:
        with suppress(OSError):  # the corpus may be read-only
            outdated.unlink()


def _tables(snapshot: Snapshot, part: Part) -> dict[str, pa.Table]:
    words, posts = Encoder(), []
    columns: dict[str, Encoder] = defaultdict(Encoder)
    lengths, opens, quotes, sizes, places = (array("i") for _ in range(5))
    for text in texts_in(snapshot, part):
        before = len(words)
        for paragraph, quoted, _ in text.marked_paragraphs():
            for number, sentence in enumerate(sentences(paragraph, text.source.language)):
                words.extend([word for word, _ in sentence])
                lengths.append(len(sentence))
                opens.append(number == 0)
                quotes.append(quoted)
        for name, values in facets(text).items():
            _padded(columns[name], len(sizes)).append(SEPARATOR.join(values) if values else _NULL)
        sizes.append(len(words) - before)
        places.append(0 if text.kind == "post" else places[-1] + 1)
        posts.append(str(text.post.id))
    found = Encoder()
    found.extend(map(_terms, words.values))
    tables = {
        "terms": {"terms": found.column(_NULL)},
        "sentences": {
            "tokens": numeric(lengths),
            "opens": booleans(opens),
            "quoted": booleans(quotes),
        },
        "texts": {"tokens": numeric(sizes), "post": strings(posts), "place": numeric(places)},
        "facets": {name: _padded(each, len(sizes)).column(_NULL) for name, each in columns.items()},
    }
    return value_tables("word", words) | {name: pa.table(each) for name, each in tables.items()}


def _padded(column: Encoder, length: int) -> Encoder:
    """Not every text has the user's own columns."""
    if len(column) < length:
        column.extend([_NULL] * (length - len(column)))
    return column


def _terms(word: str) -> str:
    if word.isascii() and word.isalnum():  # most are
        return _NULL
    found = terms(unicodedata.normalize("NFC", word))
    return _NULL if found == [word.encode().lower().decode()] else SEPARATOR.join(found)
