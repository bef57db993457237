"""CoNLL-U: sentences and tokens, with the lemmas and parts of speech that the corpus has."""

from collections.abc import Iterator
from itertools import count, repeat
from typing import TextIO

from flux.corpus.texts.text import COMMENT_COLUMNS, Text, flat
from flux.export.job import ExportJob
from flux.export.token_rows import TaggedSentence, TokenRows


def write_conllu(job: ExportJob, stream: TextIO) -> None:
    rows = TokenRows(job)
    for text in job.texts:
        # The format has no place for comment lines without a sentence, so they wait for one.
        opening = f"# newdoc id = {text.id}\n{_metadata(text, 'meta', job.columns[1:])}"
        for part in (text, *text.comments):
            about = "" if part is text else _metadata(part, "comment", COMMENT_COLUMNS)
            for block in _blocks(part, rows):
                stream.write(opening + about + block)
                opening = about = ""


def _metadata(text: Text, prefix: str, names: tuple[str, ...]) -> str:
    values = text.metadata()
    return "".join(f"# {prefix}::{name} = {v}\n" for name in names if (v := flat(values.get(name))))


def _blocks(text: Text, rows: TokenRows) -> Iterator[str]:
    numbers = count(1)
    for sentences, paragraph in rows.paragraphs(text):
        opening, quoted = "# newpar\n", "# quoted = true\n" if paragraph.is_quoted else ""
        for sentence in sentences:
            lines = _sentence(sentence, paragraph.is_code)
            yield f"{opening}# sent_id = {text.id}-{next(numbers)}\n{quoted}{lines}\n"
            opening = ""


def _sentence(sentence: TaggedSentence, is_code: bool) -> str:
    spaced, joined = ("Code=Yes", "Code=Yes|SpaceAfter=No") if is_code else ("_", "SpaceAfter=No")
    running = "".join([token + " " * space for token, space in sentence.tokens]).rstrip()
    tags = ["\t".join((*each, "_")[:2]) for each in sentence.tags] or repeat("_\t_")
    rows = [
        f"{number}\t{token}\t{tagged}\t_\t_\t_\t_\t_\t{spaced if space else joined}\n"
        for number, (token, space), tagged in zip(count(1), sentence.tokens, tags)
    ]
    return f"# text = {running}\n{''.join(rows)}"
