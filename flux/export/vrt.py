"""Vertical text, and the files with which CWB, CQPweb and NoSketch Engine index it."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import TextIO

from flux.corpus.texts.text import COMMENT_COLUMNS, Text, flat
from flux.export.job import ExportJob
from flux.export.manatee import manatee_configuration
from flux.export.token_rows import TaggedSentence, TokenRows
from flux.tables import safe_cell

_LONGEST = 1000  # characters; CWB holds no token or attribute of more than 4,095 bytes
_FREE_TEXT = ("blog", "url", "title", "author", "date")

_CWB = """\
#!/bin/sh
# Index the vertical file beside this script with CWB. Usage: sh SCRIPT [FOLDER]
set -eu
vertical="$(dirname "$0")"/{file}
mkdir -p "${{1:-cwb}}/registry" "${{1:-cwb}}/{name}"
home=$(cd "${{1:-cwb}}" && pwd)
cwb-encode -x -s -B -c utf8 -f "$vertical" -d "$home/{name}" -R "$home/registry/{name}" \\
    {structures}
cwb-makeall -r "$home/registry" -V {handle}
echo "Query it with: cqp -e -r '$home/registry' -D {handle}"
"""


def write_vrt(job: ExportJob, stream: TextIO) -> None:
    rows = TokenRows(job)
    for text in job.texts:
        stream.write(_start_tag("text", job.columns, text))
        stream.writelines(_paragraphs(text, rows))
        for comment in text.comments:
            stream.write(_start_tag("comment", COMMENT_COLUMNS, comment))
            stream.writelines(_paragraphs(comment, rows))
            stream.write("</comment>\n")
        stream.write("</text>\n")


def write_vrt_files(job: ExportJob, target: Path) -> None:
    """Write `target` and, beside it, what the concordancers need."""
    name = re.sub(r"[^a-z0-9]+", "_", target.stem.lower()).strip("_")
    name = name if name[:1].isalpha() else f"corpus_{name}".rstrip("_")
    languages: Counter[str] = Counter()
    with (
        target.open("w", encoding="utf-8", newline="") as stream,
        Path(f"{target}.cqpweb.tsv").open("w", encoding="utf-8", newline="") as table,
    ):
        write_vrt(replace(job, texts=_listing(job.texts, table, languages)), stream)
    language = max(languages, key=languages.__getitem__, default="en")
    structures = {"text": job.columns, "comment": COMMENT_COLUMNS}
    structures |= dict.fromkeys(("head", "quote", "code", "p", "s"), ())
    tags = TokenRows(job).attributes
    configuration = manatee_configuration(name, target.name, tags, structures, language)
    Path(f"{target}.manatee").write_bytes(configuration.encode())
    Path(f"{target}.cwb.sh").write_bytes(_cwb_script(name, target.name, tags, structures).encode())


def _start_tag(structure: str, names: tuple[str, ...], text: Text) -> str:
    values = text.metadata()
    attributes = [f'{name}="{_attribute(flat(values.get(name)))}"' for name in names]
    return f"<{structure} {' '.join(attributes)}>\n"


def _attribute(value: str) -> str:
    return escape(value[:_LONGEST], quote=False).replace('"', "&quot;")  # CWB knows no &#x27;


def _paragraphs(text: Text, rows: TokenRows) -> Iterator[str]:
    for position, (sentences, paragraph) in enumerate(rows.paragraphs(text)):
        tag = "head" if position == 0 and text.title else "p"
        if sentences:
            lines = f"<{tag}>\n{''.join(map(_sentence, sentences))}</{tag}>\n"
            if paragraph.is_code:
                lines = f"<code>\n{lines}</code>\n"
            yield f"<quote>\n{lines}</quote>\n" if paragraph.is_quoted else lines


def _sentence(sentence: TaggedSentence) -> str:
    lines = "\n".join([token for token, _ in sentence.tokens])
    if sentence.tags:
        lines = "\n".join(
            "\t".join([token[start : start + _LONGEST], *(tag[:_LONGEST] for tag in tags)])
            for (token, _), tags in zip(sentence.tokens, sentence.tags, strict=True)
            for start in range(0, len(token), _LONGEST)
        )
    elif len(lines) > _LONGEST:
        lines = "\n".join(re.findall(rf".{{1,{_LONGEST}}}", lines))
    return f"<s>\n{escape(lines, quote=False)}\n</s>\n"


def _listing(texts: Iterator[Text], table: TextIO, languages: Counter[str]) -> Iterator[Text]:
    """Pass `texts` on, count their languages, and write CQPweb's metadata table.

    The categories of that table must be identifiers.
    """
    for text in texts:
        if text.source.language:
            languages[text.source.language] += 1
        if any(part.paragraphs() for part in (text, *text.comments)):  # CWB skips empty texts
            values = {name: flat(value) for name, value in text.metadata().items()}
            classes = [values[name] or "unknown" for name in ("kind", "year", "language")]
            row = [text.id, *(re.sub(r"\W", "_", value) for value in classes)]
            row += [safe_cell(values[name])[:255] for name in _FREE_TEXT]
            table.write("\t".join(row) + "\n")
        yield text


def _cwb_script(
    name: str, file: str, tags: tuple[str, ...], structures: dict[str, tuple[str, ...]]
) -> str:
    flags = [f"-P {attribute}" for attribute in tags]
    flags += [f"-S {'+'.join((f'{tag}:0', *names))}" for tag, names in structures.items()]
    return _CWB.format(
        file=shlex.quote(file), name=name, handle=name.upper(), structures=" ".join(flags)
    )
