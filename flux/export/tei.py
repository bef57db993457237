"""TEI: one `teiCorpus` file for each blog."""

import hashlib
import re
from itertools import groupby
from pathlib import Path

from flux.corpus.texts.selection import blog_path
from flux.export.job import ExportJob
from tei.write import to_tei_corpus


def write_tei(job: ExportJob, folder: Path) -> None:
    folder.mkdir()
    for blog, texts in groupby(job.texts, lambda text: text.post.blog or ""):
        posts = (text.as_post() for text in texts)
        with (folder / _file_name(blog)).open("xb") as stream:
            stream.writelines(to_tei_corpus(posts, publisher=job.snapshot.settings.name))


def _file_name(blog: str) -> str:
    """Readable, legal everywhere, and distinct even where letter case is ignored."""
    readable = re.sub(r"[^a-z0-9-]+", "_", blog_path(blog).lower()).strip("_-")[:100]
    return f"{readable}-{hashlib.sha256(blog.encode()).hexdigest()[:8]}.xml"
