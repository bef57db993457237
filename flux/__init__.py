"""Build citable TEI corpora of WordPress posts and their comments.

The names in `__all__` are the public API; docs/python.md describes them. Each is loaded on first
use, so that the command starts quickly.
"""

from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from extract.model import Comment, Drop, Post
    from extract.record import to_record
    from flux.corpus.audit import Accuracy
    from flux.corpus.census import Census, take_census
    from flux.corpus.decisions import Decision
    from flux.corpus.public import Corpus
    from flux.corpus.texts.selection import Selection
    from flux.corpus.texts.subcorpora import define_subcorpus, delete_subcorpus, list_subcorpora
    from flux.errors import CorpusError, FluxError, UsageError
    from flux.export.formats import export_corpus
    from flux.export.verification import verify_study
    from flux.find.find_blogs import find_blogs
    from flux.find.sample import BlogSample
    from flux.mine.mined_page import MinedPage
    from flux.mine.plugins import Worker
    from flux.mine.run import mine_archives
    from flux.pipeline.annotating import annotate_corpus
    from flux.pipeline.audit_steps import audit_corpus, draw_audit
    from flux.pipeline.build import build_corpus
    from flux.pipeline.check.findings import Finding
    from flux.pipeline.check.run import check_corpus
    from flux.pipeline.curating import curate_corpus, curation_log, import_decisions
    from flux.pipeline.remove import remove_from_corpus
    from flux.pipeline.update import update_corpus
    from flux.posts.extract_files import extract_files
    from flux.probe.detect_blogs import Detection, detect_blogs
    from flux.report.citing import cite_corpus
    from flux.report.plot import plot_counts
    from flux.report.subcorpus_report import report_subcorpus
    from flux.search.association import find_collocations, find_keywords
    from flux.search.concordance import Concordance, concordance_page, search_corpus
    from flux.search.first_uses import find_new_words
    from flux.search.frequencies import count_corpus
    from flux.search.hits import Hit
    from flux.settings import Settings
    from flux.study.agreement import label_agreement, list_labels
    from flux.study.labelling import LabelChanges, delete_labels, import_labels, label_hits
    from flux.study.results import StudyResult, run_study
    from flux.study.word_page import word_page
    from flux.web.server import serve_corpus

__all__ = [
    "Accuracy",
    "BlogSample",
    "Census",
    "Comment",
    "Concordance",
    "Corpus",
    "CorpusError",
    "Decision",
    "Detection",
    "Drop",
    "Finding",
    "FluxError",
    "Hit",
    "LabelChanges",
    "MinedPage",
    "Post",
    "Selection",
    "Settings",
    "StudyResult",
    "UsageError",
    "Worker",
    "annotate_corpus",
    "audit_corpus",
    "build_corpus",
    "check_corpus",
    "cite_corpus",
    "concordance_page",
    "count_corpus",
    "curate_corpus",
    "curation_log",
    "define_subcorpus",
    "delete_labels",
    "delete_subcorpus",
    "detect_blogs",
    "draw_audit",
    "export_corpus",
    "extract_files",
    "find_blogs",
    "find_collocations",
    "find_keywords",
    "find_new_words",
    "import_decisions",
    "import_labels",
    "label_agreement",
    "label_hits",
    "list_labels",
    "list_subcorpora",
    "mine_archives",
    "plot_counts",
    "remove_from_corpus",
    "report_subcorpus",
    "run_study",
    "search_corpus",
    "serve_corpus",
    "take_census",
    "to_record",
    "update_corpus",
    "verify_study",
    "word_page",
]

__version__: str

_MODULES = {
    "extract.model": ("Comment", "Drop", "Post"),
    "extract.record": ("to_record",),
    "flux.corpus.census": ("Census", "take_census"),
    "flux.corpus.public": ("Corpus",),
    "flux.probe.detect_blogs": ("Detection", "detect_blogs"),
    "flux.errors": ("CorpusError", "FluxError", "UsageError"),
    "flux.export.formats": ("export_corpus",),
    "flux.find.find_blogs": ("find_blogs",),
    "flux.find.sample": ("BlogSample",),
    "flux.posts.extract_files": ("extract_files",),
    "flux.mine.mined_page": ("MinedPage",),
    "flux.mine.plugins": ("Worker",),
    "flux.mine.run": ("mine_archives",),
    "flux.pipeline.build": ("build_corpus",),
    "flux.pipeline.check.run": ("check_corpus",),
    "flux.pipeline.check.findings": ("Finding",),
    "flux.pipeline.remove": ("remove_from_corpus",),
    "flux.pipeline.update": ("update_corpus",),
    "flux.corpus.texts.subcorpora": ("define_subcorpus", "delete_subcorpus", "list_subcorpora"),
    "flux.pipeline.annotating": ("annotate_corpus",),
    "flux.search.association": ("find_collocations", "find_keywords"),
    "flux.search.concordance": ("Concordance", "concordance_page", "search_corpus"),
    "flux.search.frequencies": ("count_corpus",),
    "flux.report.plot": ("plot_counts",),
    "flux.report.subcorpus_report": ("report_subcorpus",),
    "flux.search.first_uses": ("find_new_words",),
    "flux.search.hits": ("Hit",),
    "flux.corpus.texts.selection": ("Selection",),
    "flux.corpus.audit": ("Accuracy",),
    "flux.corpus.decisions": ("Decision",),
    "flux.pipeline.audit_steps": ("audit_corpus", "draw_audit"),
    "flux.pipeline.curating": ("curate_corpus", "curation_log", "import_decisions"),
    "flux.export.verification": ("verify_study",),
    "flux.report.citing": ("cite_corpus",),
    "flux.study.agreement": ("label_agreement", "list_labels"),
    "flux.study.labelling": ("LabelChanges", "delete_labels", "import_labels", "label_hits"),
    "flux.study.word_page": ("word_page",),
    "flux.study.results": ("StudyResult", "run_study"),
    "flux.settings": ("Settings",),
    "flux.web.server": ("serve_corpus",),
}


def _refuse_shadows() -> None:
    """flux's other packages have common names, which a user's own files may have too."""
    home = Path(__file__).resolve().parent.parent
    for name in ("detect", "extract", "seeds", "tei"):
        found = PathFinder.find_spec(name)
        if found and found.origin and Path(found.origin).resolve().parent != home / name:
            raise ImportError(f"{found.origin} hides flux's own package {name!r}. Rename it.")


_refuse_shadows()

if not TYPE_CHECKING:  # so that a type checker still finds a mistyped name

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("flux.version").FLUX_VERSION
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'flux' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
