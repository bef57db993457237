"""What an export would hold, found before it is made: its size, its licences and its citation."""

from dataclasses import dataclass

import numpy as np

from flux.corpus.texts.roles import Roles
from flux.corpus.texts.selecting import resolve_selection, selected
from flux.corpus.texts.text import separate
from flux.corpus.withdrawn_posts import shown_posts
from flux.export.deposit import ExportContents
from flux.export.export_options import ExportOptions
from flux.export.formats import checked_format, splits_comments
from flux.progress import Progress
from flux.report.citation import Citation, subcorpus_title
from flux.report.citing import cite_corpus
from flux.search.corpus_index import CorpusIndex
from flux.search.lexicon import hashes_of


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportPreview:
    contents: ExportContents
    blogs: int
    tokens: int  # of kept texts, with their listings of code
    citation: str


def preview_of(index: CorpusIndex, options: ExportOptions, progress: Progress) -> ExportPreview:
    """It reads the texts, and selects them as the export does."""
    snapshot, dropped = index.snapshot, options.dropped
    writer = checked_format(options.format, split_comments=options.split_comments, dropped=dropped)
    selection = resolve_selection(options.selection, snapshot)
    is_split = splits_comments(options.format, snapshot, selection, options.split_comments, dropped)
    contents, roles = ExportContents(), Roles(snapshot)
    blogs, ids, last_capture = set(), list[str](), ""
    for post in shown_posts(snapshot, snapshot.posts(dropped=dropped, has_blog=selection.has_blog)):
        progress("Counting", len(ids), None)
        chosen = selected(
            post, selection, roles, split_comments=is_split, whole_threads=not writer.can_split
        )
        if chosen:
            texts = [text for each in chosen for text in separate(each)]
            contents.add(post, texts)
            blogs.add(post.blog)
            ids += [text.id for text in texts]
            last_capture = max(last_capture, post.provenance.time if post.provenance else "")
    is_chosen = np.isin(index.text_numbers("hash"), hashes_of(ids))
    if writer.regroups:  # a deposit is cited as what it holds, and may hide names in its filters
        name = options.selection.subcorpus
        public = selection.without_names() if options.pseudonymise else selection
        part = subcorpus_title(name if isinstance(name, str) else None, public)
        citation = str(Citation.of(snapshot.settings, last_capture, part))
    else:
        citation = cite_corpus(snapshot, options.selection)
    tokens = int(index.text_numbers("tokens")[is_chosen].sum())
    return ExportPreview(contents=contents, blogs=len(blogs), tokens=tokens, citation=citation)
