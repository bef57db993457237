"""Plain text for AntConc and TXM: a file for each text, and a table of their metadata."""

from pathlib import Path

from extract.spans import SPAN_KINDS, joined
from flux.export.job import ExportJob
from flux.export.tabular import column_order, metadata_cells, spans_cell
from flux.tables import TableWriter


def write_txt(job: ExportJob, folder: Path) -> None:
    folder.mkdir()
    with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as stream:
        header = [*column_order(job, "filename"), *SPAN_KINDS]
        table = TableWriter(stream, header, raw=job.raw_cells)
        for text in job.texts:
            parts = [part.marked_paragraphs() for part in (text, *text.comments)]
            content, spans = joined(filter(None, parts))
            about = {"filename": f"{text.id}.txt"}
            about |= {kind: spans_cell(spans[kind]) for kind in SPAN_KINDS}
            (folder / about["filename"]).write_bytes(f"{content}\n".encode())
            table.write(map((metadata_cells(text) | about).get, header))
