"""A folder that ConvoKit loads: each post with its comments is a conversation.

The files are ASCII, because ConvoKit opens them in the system's default encoding.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

from extract.model import parent_positions
from extract.spans import SPAN_KINDS
from flux.corpus.texts.text import COMMENT_COLUMNS, Text
from flux.corpus.texts.threads import name_in, writer_value
from flux.export.job import ExportJob
from flux.text.keys import name_key
from flux.version import FLUX_VERSION

_OF_UTTERANCES = (*COMMENT_COLUMNS[1:], "url", *SPAN_KINDS)  # all but the id


class _MetaIndex:
    """index.json: the fields of each kind of component, with the types of their values."""

    def __init__(self) -> None:
        kinds = ("utterances", "speakers", "conversations", "overall")
        self._types: dict[str, dict[str, set[str]]] = {kind: defaultdict(set) for kind in kinds}

    def noted(self, kind: str, meta: Mapping[str, object]) -> Mapping[str, object]:
        for name, value in meta.items():
            types = self._types[kind][name]
            if value is not None:
                types.add(str(list if isinstance(value, tuple) else type(value)))
        return meta

    def as_json(self) -> str:
        index = {
            f"{kind}-index": {name: sorted(types) for name, types in fields.items()}
            for kind, fields in self._types.items()
        }
        return json.dumps({**index, "version": 1, "vectors": []})


class _Components:
    """The members of a JSON object of speakers or of conversations, written as they come."""

    def __init__(self, stream: TextIO, kind: str, index: _MetaIndex) -> None:
        self._stream, self._kind, self._index = stream, kind, index
        self._separator = "\n"

    def add(self, identifier: str, meta: Mapping[str, object]) -> None:
        value = json.dumps({"meta": self._index.noted(self._kind, meta), "vectors": []})
        self._stream.write(f"{self._separator}{json.dumps(identifier)}: {value}")
        self._separator = ",\n"


def write_convokit(job: ExportJob, folder: Path) -> None:
    folder.mkdir()
    index = _MetaIndex()
    with ExitStack() as stack:
        utterances = stack.enter_context(_open(folder / "utterances.jsonl"))
        speakers = stack.enter_context(_components(folder, "speakers", index))
        conversations = stack.enter_context(_components(folder, "conversations", index))
        for _, threads in groupby(job.texts, lambda thread: thread.post.blog):
            spellings: dict[str, str] = {}
            for thread in threads:
                values = thread.metadata()
                names = [name for name in job.columns if name not in COMMENT_COLUMNS]
                conversations.add(thread.id, {name: values.get(name) for name in names})
                for text, reply_to in zip((thread, *thread.comments), _tree(thread), strict=True):
                    utterance = _utterance(text, _speaker(text, spellings, speakers), reply_to)
                    index.noted("utterances", utterance["meta"])
                    utterances.write(json.dumps(utterance) + "\n")
    about = index.noted("overall", {"name": job.snapshot.settings.name, "flux": FLUX_VERSION})
    (folder / "corpus.json").write_text(json.dumps(about), "ascii")
    (folder / "index.json").write_text(index.as_json(), "ascii")


def _open(path: Path) -> TextIO:
    return path.open("w", encoding="ascii", newline="")


@contextmanager
def _components(folder: Path, kind: str, index: _MetaIndex) -> Iterator[_Components]:
    with _open(folder / f"{kind}.json") as stream:
        stream.write("{")
        yield _Components(stream, kind, index)
        stream.write("\n}\n")


def _tree(thread: Text) -> list[str | None]:
    """The id that each text replies to. ConvoKit needs one tree, so the post stands in for gaps."""
    linked = [
        each if each.parent or each.orphaned else replace(each, parent=each.addressee)
        for each in thread.post.comments
    ]
    parents = parent_positions(linked) if thread.comments else []
    return [None, *(thread.id if n is None else thread.comments[n].id for n in parents)]


def _speaker(text: Text, spellings: dict[str, str], speakers: _Components) -> str:
    """The id of the text's speaker, who is added if new. `spellings` has the blog's ids so far."""
    if text.writer:
        identifier = text.writer
    elif text.kind == "post":
        identifier = writer_value("[unsigned]", text.post.blog or "")
    else:  # nothing says that two anonymous comments are by one person
        identifier = f"[{text.id}]"
    key = name_key(identifier)
    if key not in spellings:
        spellings[key] = identifier
        meta = {"name": text.writer and name_in(text.writer), "blog": text.post.blog}
        speakers.add(identifier, meta)
    return spellings[key]


def _utterance(text: Text, speaker: str, reply_to: str | None) -> dict[str, Any]:
    record = text.record()
    return {
        "id": text.id,
        "conversation_id": text.post.id,
        "text": record["text"],
        "speaker": speaker,
        "meta": {name: record[name] for name in _OF_UTTERANCES},
        "reply-to": reply_to,
        "timestamp": _timestamp(text.source.date),
        "vectors": [],
    }


def _timestamp(date: str | None) -> int | None:
    """Seconds by the blog's own clock, since many dates have no zone. None for a mere month."""
    try:
        return int(datetime.fromisoformat(date or "").replace(tzinfo=UTC).timestamp())
    except ValueError:
        return None
