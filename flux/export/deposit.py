"""Writing a deposit: the selected texts with all that a repository asks for, in a bag."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from extract.model import Post
from flux.clean.licence import KINDS, OPEN_KINDS, parse_licence
from flux.corpus.blog_descriptions import deposit_descriptions
from flux.corpus.deposits import deposited_post, post_line
from flux.corpus.texts.roles import Roles
from flux.corpus.texts.selecting import selected
from flux.corpus.texts.text import Text
from flux.export.bag import seal_bag
from flux.export.deposited_study import carry_study, check_study
from flux.export.destination import checksum
from flux.export.job import ExportJob
from flux.export.manifest import manifest_header, manifest_line, shared_settings
from flux.files import atomic_text, atomic_write, delete_file
from flux.report.citation import Citation, subcorpus_title
from flux.report.portion import Portion, measure
from flux.report.render import render_deposit_sheet
from flux.report.report_files import write_csv_table
from flux.report.survey import SurveyedPost
from flux.report.tally import UNIDENTIFIED
from flux.settings import Settings
from flux.store.deposit_note import BLOGS, PAYLOAD, POSTS, DepositNote
from flux.store.folder import CorpusFolder
from flux.version import FLUX_VERSION
from tei.corpus_header import corpus_header
from tei.write import CORPUS_END, corpus_member, corpus_start

log = logging.getLogger(__name__)

FOR_CITATIONS = ("creators", "corpus_version", "description", "corpus_licence")


@dataclass(slots=True)
class ExportContents:
    """What is to be written. A deposit must know it before its first text."""

    licences: Counter[str] = field(default_factory=Counter)  # posts, by kind
    comments: int = 0
    headings: int = 0  # posts of which only comments are selected

    @classmethod
    def of(cls, job: ExportJob) -> "ExportContents":
        """Raises `DamagedCorpus`: a deposit is never made of what can still be read."""
        contents, roles = cls(), Roles(job.snapshot)
        for post in job.snapshot.posts(has_blog=job.selection.has_blog):
            contents.add(post, selected(post, job.selection, roles, split_comments=True))
        return contents

    def add(self, post: Post, texts: list[Text]) -> None:
        """`texts` are the selected ones of this thread, each by itself."""
        types = Counter(text.type for text in texts)
        self.licences[parse_licence(post.licence or "")[0]] += types["post"]
        self.comments += types["comment"]
        if texts and not types["post"]:
            self.headings += 1

    def rights(self) -> str:
        posts = self.licences.total()
        if self.comments and not posts:
            return f"Comments have no licence that flux knows of, and there are {self.comments:,}."
        closed = posts - sum(self.licences[kind] for kind in OPEN_KINDS)
        limited = sum(self.licences[kind] for kind in KINDS if kind not in OPEN_KINDS)
        said = f"{closed:,} of {posts:,} texts have no open licence (CC BY, BY-SA, public domain)."
        if limited:
            said += f" Of those, {limited:,} have a Creative Commons licence with NC or ND."
        if self.comments:
            said += f" A post's licence need not cover its comments, {self.comments:,} in all."
        return said


def write_deposit(job: ExportJob, folder: Path) -> None:
    check_study(job)
    settings, contents = _public_settings(job), ExportContents.of(job)
    log.warning("%s", contents.rights())
    for name in FOR_CITATIONS:
        if not getattr(settings, name):
            option = name.replace("_", "-").removesuffix("s")
            log.warning("The deposit lacks --%s. Set it with flux build -o CORPUS.", option)
    data, method = folder / PAYLOAD, _method(job)
    portion = measure(job.snapshot, _write_texts(job, _header(job, contents), data))
    citation = Citation.of(settings, portion.totals["last_capture"])
    write_csv_table(data / BLOGS, portion.tables["blogs"])
    blogs = (row["url"] for row in portion.tables["blogs"].records())
    deposit_descriptions(job.snapshot, blogs, data)
    sheet = render_deposit_sheet(
        job.snapshot,
        portion,
        shared_settings(job.snapshot.settings),
        citation,
        method=method,
        rights=contents.rights(),
        pseudonymised=job.pseudonymised,
    )
    for name, text in {
        "datasheet.md": sheet,
        "CITATION.cff": citation.cff(),
        "datacite.json": _datacite(citation, method, portion),
    }.items():
        (data / name).write_bytes(text.encode())
    note = DepositNote(
        flux=FLUX_VERSION,
        citation=str(citation),
        posts_sha256=checksum(data / POSTS),
        headings=contents.headings,
    )
    CorpusFolder.create(data, settings, job.snapshot.shard_count, deposit=note)
    carry_study(job, data)
    agent = f"flux {FLUX_VERSION}"
    seal_bag(folder, {"External-Description": str(citation), "Bag-Software-Agent": agent})


def _public_settings(job: ExportJob) -> Settings:
    """Without those that tell of a person or a machine. A subcorpus gets a title of its own."""
    settings = job.snapshot.settings
    part = subcorpus_title(job.subcorpus, job.public_selection)
    values = shared_settings(settings) | {name: getattr(settings, name) for name in FOR_CITATIONS}
    return Settings.from_stored(values | {"name": Citation.of(settings, None, part).title})


def _write_texts(job: ExportJob, header: str, data: Path) -> Iterator[SurveyedPost]:
    """Gives each post as it was written, so that the figures are those of the files."""
    number = 0
    with (
        atomic_write(data / "corpus.xml", sync=False) as tei,
        atomic_text(data / POSTS) as posts,
        atomic_text(data / "manifest.jsonl") as manifest,
    ):
        tei.write(corpus_start(header))
        manifest.write(manifest_header(job))
        for number, (_, thread) in enumerate(groupby(job.texts, lambda text: text.post.id), 1):
            texts = list(thread)
            post = deposited_post(texts)
            tei.write(corpus_member(post, number, publisher=job.snapshot.settings.name))
            posts.write(post_line(post))
            manifest.write(manifest_line(texts[0]))
            yield SurveyedPost.of(post)
        tei.write(CORPUS_END)
    if not number:  # TEI has no empty corpus
        delete_file(data / "corpus.xml")


def _header(job: ExportJob, contents: ExportContents) -> str:
    citation = Citation.of(_public_settings(job), None)
    return corpus_header(
        title=citation.title,
        creators=citation.creators,
        version=citation.version,
        description=citation.description,
        licence=citation.licence[:2] if citation.licence else None,
        extent={"posts": contents.licences.total(), "comments": contents.comments},
        sampling=_method(job),
    )


def _method(job: ExportJob) -> str:
    filters = job.public_selection.described()
    chosen = f"The texts that meet these filters: {filters}." if filters else "All kept texts."
    hidden = " Names are replaced by pseudonyms." if job.pseudonymised else ""
    return f"Collected from WordPress blogs with flux {FLUX_VERSION}. {chosen}{hidden}"


def _datacite(citation: Citation, method: str, portion: Portion) -> str:
    totals = portion.totals
    sizes = [f"{totals[unit]} {unit}" for unit in ("blogs", "posts", "comments", "tokens")]
    languages = (row["language"] for row in portion.tables["languages"].records())
    language = next((code for code in languages if code != UNIDENTIFIED), None)
    captured = [totals[end][:10] for end in ("first_capture", "last_capture") if totals[end]]
    record = citation.datacite(method, sizes, language, captured)
    return json.dumps(record, ensure_ascii=False, indent=2) + "\n"
