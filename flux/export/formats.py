"""The formats of an export, and the function that runs one."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TextIO

from extract.model import Post
from flux.corpus.reading import open_snapshot
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.roles import Roles
from flux.corpus.texts.selecting import resolve_selection, selected, selects_only_comments
from flux.corpus.texts.selection import EVERYTHING, Selection
from flux.corpus.texts.text import Text, text_of
from flux.corpus.withdrawn_posts import shown_posts
from flux.errors import DamagedCorpus, UsageError
from flux.export.conllu import write_conllu
from flux.export.convokit import write_convokit
from flux.export.destination import staged, standard_output
from flux.export.export_options import ExportOptions, TokeniserName
from flux.export.job import ExportJob
from flux.export.jsonl import write_jsonl
from flux.export.manifest import write_manifest
from flux.export.review import File, Review
from flux.export.tabular import write_csv, write_parquet
from flux.export.tei import write_tei
from flux.export.txt import write_txt
from flux.export.vrt import write_vrt, write_vrt_files
from flux.progress import Progress, silent
from flux.store.folder import CorpusFolder
from flux.study.study_file import require_questions
from flux.text.somajo import load_somajo
from flux.text.tokens import sentences
from flux.version import FLUX_VERSION

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Format:
    """How to write a format: to a stream, to a path, or both if a path brings side files."""

    to_stream: Callable[[ExportJob, TextIO], None] | None = None
    to_path: Callable[[ExportJob, Path], None] | None = None
    folder: bool = False  # the path becomes a folder
    can_split: bool = True  # comments can be texts of their own
    regroups: bool = False  # it gets each text as a query selects it, and joins the threads itself
    holds_text: bool = True
    takes_dropped: bool = True


def _write_deposit(job: ExportJob, path: Path) -> None:
    """A deposit needs the index and the report, which would slow the start of every export."""
    from flux.export.deposit import write_deposit

    write_deposit(job, path)


FORMATS = {
    "jsonl": Format(to_stream=write_jsonl),
    "csv": Format(to_stream=write_csv),
    "parquet": Format(to_path=write_parquet),
    "vrt": Format(to_stream=write_vrt, to_path=write_vrt_files),
    "conllu": Format(to_stream=write_conllu),
    "txt": Format(to_path=write_txt, folder=True),
    "tei": Format(to_path=write_tei, folder=True, can_split=False),
    "convokit": Format(to_path=write_convokit, folder=True, can_split=False),
    "manifest": Format(
        to_stream=write_manifest, can_split=False, holds_text=False, takes_dropped=False
    ),
    "deposit": Format(
        to_path=_write_deposit, folder=True, can_split=False, regroups=True, takes_dropped=False
    ),
}
TOKENISERS = {"builtin": lambda: sentences, "somajo": load_somajo}


def export_corpus(
    corpus: CorpusFolder | str | os.PathLike[str],
    format: str = ExportOptions.format,
    output: str | os.PathLike[str] | TextIO | None = None,
    *,
    selection: Selection = EVERYTHING,
    split_comments: bool = False,
    dropped: bool = False,
    pseudonymise: bool = False,
    keep_words: File | None = None,
    hide_words: File | None = None,
    replacements: File | None = None,
    encoding: str | None = None,
    tokeniser: TokeniserName = ExportOptions.tokeniser,
    raw_cells: bool = False,
    study: File | None = None,
    progress: Progress = silent,
) -> int:
    """Write the selected texts to a path, a stream or standard output; return their number."""
    ExportOptions.from_values(  # refuses what the command would refuse
        {"format": format, "split_comments": split_comments, "dropped": dropped}
        | {"pseudonymise": pseudonymise, "tokeniser": tokeniser}
    )
    if FORMATS[format].to_stream is None and not isinstance(output, str | os.PathLike):
        place = "FOLDER" if FORMATS[format].folder else "FILE"
        raise UsageError(f"The format {format} cannot go to a stream. Add -o {place}.")
    writer = checked_format(format, split_comments=split_comments, dropped=dropped)
    review = Review(keep_words, hide_words, replacements, encoding)
    hides = pseudonymise and writer.holds_text
    if (keep_words or hide_words or replacements) and not hides:
        raise UsageError(
            "--keep-words, --hide-words and --replacements need --pseudonymise, and texts."
        )
    if study and format != "deposit":
        raise UsageError("Only a deposit carries a --study. Add --format deposit.")
    questions = require_questions(study) if study else []
    if isinstance(output, str | os.PathLike):
        CorpusFolder(corpus).refuse_output(Path(output))
    with ExitStack() as stack:
        snapshot = stack.enter_context(open_snapshot(corpus))
        given, selection = selection, resolve_selection(selection, snapshot)
        split_comments = splits_comments(format, snapshot, selection, split_comments, dropped)
        rewrite = None
        if hides:
            from flux.export.pseudonyms import open_pseudonyms  # its patterns are slow to compile

            rewrite = stack.enter_context(open_pseudonyms(snapshot, review, output)).apply
        count = 0
        damage: list[DamagedCorpus] = []  # raised once all that can be read is written

        def texts() -> Iterator[Text]:
            nonlocal count
            left_out, roles = 0, Roles(snapshot)
            posts = snapshot.posts(dropped=dropped, has_blog=selection.has_blog)
            for post in _up_to_damage(shown_posts(snapshot, posts), damage):
                found = selected(
                    post,
                    selection,
                    roles,
                    split_comments=split_comments,
                    whole_threads=not writer.can_split,
                    rewrite=rewrite,
                )
                yield from found
                is_in_post = writer.regroups and any(text.kind == "post" for text in found)
                count += 1 if is_in_post else len(found)
                if not (found or split_comments):
                    left_out += sum(map(selection.has, text_of(post, roles.around(post)).comments))
                progress("Exporting", count, None)
            if left_out:
                log.warning(
                    "Comments that meet the filters, but are left out with their post: %s.%s",
                    f"{left_out:,}",
                    " --split-comments gives them." if writer.can_split else "",
                )

        job = ExportJob(
            snapshot=snapshot,
            texts=texts(),
            selection=selection,
            split_comments=split_comments,
            tokeniser=TOKENISERS[tokeniser](),
            raw_cells=raw_cells,
            pseudonymised=pseudonymise,
            subcorpus=given.subcorpus if isinstance(given.subcorpus, str) else None,
            study=questions,
            progress=progress,
        )
        if not isinstance(output, str | os.PathLike):
            _write_stream(writer, job, standard_output() if output is None else output)
            if damage:
                raise damage[0]
            return count

        about: dict[str, object] = {
            "flux": FLUX_VERSION,
            "corpus": snapshot.settings.name,
            "format": format,
            "selection": asdict(job.public_selection),
            "split_comments": split_comments,
            "dropped": dropped,
            "pseudonymise": pseudonymise,
            "tokeniser": tokeniser,
            "raw_cells": raw_cells,
        }
        target = Path(output)
        if not writer.folder and (target.is_dir() or os.fspath(output).endswith(("/", os.sep))):
            target /= f"corpus.{format}"
        with staged(target, about) as path:
            _write_path(writer, job, path)
            about["texts"] = count
            if damage:
                about["incomplete"] = damage[0].cause
        if damage:
            raise damage[0]
        return count


def _up_to_damage(posts: Iterator[Post], damage: list[DamagedCorpus]) -> Iterator[Post]:
    try:
        yield from posts
    except DamagedCorpus as error:
        damage.append(error)


def splits_comments(
    name: str, snapshot: Snapshot, selection: Selection, is_asked: bool, dropped: bool
) -> bool:
    """Whether a format gets each comment as a text of its own, for a resolved selection."""
    if is_asked or FORMATS[name].regroups:
        return True
    only_comments = selects_only_comments(selection, snapshot, dropped=dropped)
    if only_comments and not FORMATS[name].can_split:
        raise UsageError(
            f"The filters select only comments. The format {name} keeps comments with "
            "their post; it cannot part them."
        )
    return only_comments


def checked_format(name: str, *, split_comments: bool, dropped: bool) -> Format:
    writer = FORMATS[name]
    if split_comments and not writer.can_split:
        raise UsageError(f"The format {name} keeps comments with their post; it cannot part them.")
    if dropped and not writer.takes_dropped:
        raise UsageError(f"The format {name} lists kept posts only. Omit --dropped.")
    return writer


def _write_stream(writer: Format, job: ExportJob, stream: TextIO) -> None:
    assert writer.to_stream is not None
    writer.to_stream(job, stream)
    stream.flush()


def _write_path(writer: Format, job: ExportJob, path: Path) -> None:
    if writer.to_path:
        writer.to_path(job, path)
    else:
        with path.open("w", encoding="utf-8", newline="") as stream:
            _write_stream(writer, job, stream)
