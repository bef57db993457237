"""The annotation of each part of a snapshot: one file of tables under cache/.

lemma.lexicon, lemma.ids, and the same of pos: the distinct values, and each token's row there
texts: for each text the digest of its sentences, its number of tokens, and which tags it has
"""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate
from pathlib import Path

import pyarrow as pa

from flux.corpus.snapshot import Part, Snapshot
from flux.corpus.texts.annotation import Annotation
from flux.corpus.texts.text import Text
from flux.engine import Engine
from flux.errors import CorpusError, UsageError
from flux.files import delete_file
from flux.progress import Progress
from flux.search.arrays import Encoder, Numbers, numbers
from flux.search.part_tokens import texts_in, tokens_edition, value_tables
from flux.search.table_files import UnreadableTables, has_tables, read_table, write_tables
from flux.text.taggers import Tags, tag
from flux.text.tokens import Sentence, sentences

log = logging.getLogger(__name__)


def tags_path(snapshot: Snapshot, annotation: Annotation, part: Part) -> Path:
    return snapshot.derived("cache", part, f"{tokens_edition(__name__)}.{annotation.key}.tags")


def annotate_parts(
    snapshot: Snapshot, annotation: Annotation, engine: Engine, progress: Progress
) -> int:
    """Make this the corpus's annotation, and return how many texts had to be tagged."""
    paths = {part: tags_path(snapshot, annotation, part) for part in snapshot.parts() if part.kept}
    missing = [part for part, path in paths.items() if not has_tables(path)]
    tagged = 0
    for done, count in enumerate(engine.map(partial(write_tags, snapshot, annotation), missing), 1):
        tagged += count
        progress("Annotating", done, len(missing))
    annotation.save(snapshot.path)
    for part, path in paths.items():
        for outdated in set(path.parent.glob(f"{part.name}.*.tags")) - {path}:
            delete_file(outdated)
    return tagged


def keep_annotated(snapshot: Snapshot, engine: Engine, progress: Progress) -> None:
    """Annotate what is new, if the corpus is annotated. After an upgrade, that is everything."""
    if not (stored := Annotation.of(snapshot.path)):
        return
    try:
        annotation = Annotation.installed(stored.models)
    except UsageError as error:
        log.warning("New texts stay without annotation, so queries for it will fail. %s", error)
        return
    if annotation != stored:
        log.info("The tagger has another version now, so all texts are annotated again.")
    annotate_parts(snapshot, annotation, engine, progress)


def write_tags(snapshot: Snapshot, annotation: Annotation, part: Part) -> int:
    """Texts that an earlier part had keep their tags. Returns the number of the others."""
    annotation.require_taggers()
    texts = list(_tokenised(texts_in(snapshot, part)))
    digests = [_digest(*text) for text in texts]
    known: dict[bytes, Tags] = {}
    for path in _earlier_files(snapshot, annotation, part):
        known |= _stored(path, set(digests) - known.keys())
    new = {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in known}
    # By language, since only a few dictionaries stay loaded.
    for digest, (language, found) in sorted(new.items(), key=lambda item: item[1][0] or ""):
        known[digest] = tag(found, language, annotation.models)

    tags = [known[digest] for digest in digests]
    filled = [each.filled(found) for each, (_, found) in zip(tags, texts, strict=True)]
    about = {"digest": digests, "tokens": [len(lemmas) for lemmas, _ in filled]}
    tables: dict[str, pa.Table] = {}
    for column, attribute in enumerate(Tags._fields):
        values = Encoder()
        values.extend(value for each in filled for value in each[column])
        tables |= value_tables(attribute, values)
        about[attribute] = [each[column] is not None for each in tags]
    write_tables(tags_path(snapshot, annotation, part), tables | {"texts": pa.table(about)})
    return sum(digest in new for digest in digests)


def stored_tags(
    snapshot: Snapshot, annotation: Annotation, part: Part
) -> list[tuple[pa.Array, Numbers]] | None:
    """The lexicon and the ids of a part's lemmas, and of its parts of speech.

    Tags that are missing or damaged are made anew; without the taggers for that, it returns None.
    """

    def read() -> list[tuple[pa.Array, Numbers]]:
        path = tags_path(snapshot, annotation, part)
        return [
            (
                read_table(path, f"{name}.lexicon")["value"].combine_chunks(),
                numbers(read_table(path, f"{name}.ids")["id"]),
            )
            for name in Tags._fields
        ]

    with suppress(UnreadableTables):
        return read()
    try:
        annotation.require_taggers()
    except (UsageError, CorpusError):
        return None
    write_tags(snapshot, annotation, part)
    return read()


class ExportTags:
    """The tags of texts that come in the order of the corpus.

    A text that is not stored as it is exported, such as a pseudonymised one, is tagged anew.
    """

    def __init__(self, snapshot: Snapshot, annotation: Annotation) -> None:
        self._snapshot, self._annotation = snapshot, annotation
        self._parts = iter(snapshot.parts())
        self._posts: set[str | None] = set()  # of the part that `_known` is from
        self._known: dict[bytes, Tags] = {}
        self._has_taggers = False

    def of(self, text: Text, found: list[Sentence]) -> Iterator[tuple[str, ...]]:
        """For each token of the text's sentences, a value for each attribute."""
        if text.post.id not in self._posts:
            self._load_part_of(text)
        if not (tags := self._known.get(_digest(text.source.language, found))):
            if not self._has_taggers:
                self._annotation.require_taggers()
                self._has_taggers = True
            tags = tag(found, text.source.language, self._annotation.models)
        return zip(*tags.filled(found)[: len(self._annotation.attributes)], strict=True)

    def _load_part_of(self, text: Text) -> None:
        for part in self._parts:
            with self._snapshot.catalogue(part.shard) as catalogue:
                rows = catalogue.execute("SELECT id FROM posts WHERE part = ?", (part.name,))
                self._posts = {identifier for (identifier,) in rows}
            if text.post.id in self._posts:
                self._known = _stored(tags_path(self._snapshot, self._annotation, part))
                return


def _sentences(text: Text) -> list[Sentence]:
    language = text.source.language
    return [found for paragraph in text.paragraphs() for found in sentences(paragraph, language)]


def _tokenised(texts: Iterable[Text]) -> Iterator[tuple[str | None, list[Sentence]]]:
    """Languages and sentences. Equal tokens are one object, since a whole part is held."""
    seen: dict[tuple[str, bool], tuple[str, bool]] = {}
    for text in texts:
        yield text.source.language, [list(map(seen.setdefault, s, s)) for s in _sentences(text)]


def _digest(language: str | None, found: list[Sentence]) -> bytes:
    lines = ["\t".join([word + " " * space for word, space in sentence]) for sentence in found]
    return hashlib.blake2b("\n".join([language or "", *lines]).encode(), digest_size=12).digest()


def _earlier_files(snapshot: Snapshot, annotation: Annotation, part: Part) -> list[Path]:
    """Those of the shard's parts that have been replaced. They go when the run ends."""
    current = {tags_path(snapshot, annotation, each) for each in snapshot.parts_of(part.shard)}
    folder = tags_path(snapshot, annotation, part).parent
    return sorted(set(folder.glob(f"{part.shard:03}-*.{annotation.key}.tags")) - current)


def _stored(path: Path, wanted: set[bytes] | None = None) -> dict[bytes, Tags]:
    """The tags of each text, or of the wanted ones, by digest; none if the file is unreadable."""
    with suppress(UnreadableTables):
        texts = read_table(path, "texts").to_pylist()
        ends = accumulate(text["tokens"] for text in texts)
        chosen = [
            (text, slice(end - text["tokens"], end))
            for text, end in zip(texts, ends, strict=True)
            if wanted is None or text["digest"] in wanted
        ]
        values = {name: _values(path, name) for name in Tags._fields if chosen}
        return {
            text["digest"]: Tags(*(values[n][span] if text[n] else None for n in Tags._fields))
            for text, span in chosen
        }
    return {}


def _values(path: Path, attribute: str) -> list[str]:
    lexicon = read_table(path, f"{attribute}.lexicon")["value"].to_pylist()
    return [lexicon[row] for row in read_table(path, f"{attribute}.ids")["id"].to_pylist()]
