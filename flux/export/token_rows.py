"""The tokens of a text with their annotation, for the formats that have a line for each."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from extract.model import Paragraph
from flux.corpus.texts.annotation import Annotation
from flux.corpus.texts.text import Text
from flux.export.job import ExportJob
from flux.text.tokens import Sentence


class TaggedSentence(NamedTuple):
    tokens: Sentence
    tags: list[tuple[str, ...]]  # for each token, if the corpus is annotated


class TokenRows:
    def __init__(self, job: ExportJob) -> None:
        annotation = Annotation.of(job.snapshot.path)
        self.attributes = annotation.attributes if annotation else ()  # of the tags
        self._tokeniser, self._tags = job.tokeniser, None
        if annotation:
            from flux.search.part_tags import ExportTags  # Arrow would double an export's memory

            self._tags = ExportTags(job.snapshot, annotation)

    def paragraphs(self, text: Text) -> Iterator[tuple[list[TaggedSentence], Paragraph]]:
        """The sentences of each paragraph, with the paragraph."""
        language = text.source.language
        found = [(self._tokeniser(each.text, language), each) for each in text.marked_paragraphs()]
        whole = [sentence for sentences, _ in found for sentence in sentences]
        tags = self._tags.of(text, whole) if self._tags else iter(())
        for sentences, paragraph in found:
            yield (
                [TaggedSentence(each, list(islice(tags, len(each)))) for each in sentences],
                paragraph,
            )
