"""Plain text for AntConc and TXM: a file for each text, and a table of their metadata."""

import csv
from pathlib import Path

from flux.export.job import Job
from flux.export.tables import metadata_cells
from flux.export.texts import COLUMNS


def write_txt(job: Job, folder: Path) -> None:
    folder.mkdir()
    with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream)
        table.writerow([*COLUMNS, "filename"])
        for text in job.texts:
            parts = ["\n\n".join(part.paragraphs()) for part in (text, *text.comments)]
            content = "\n\n\n".join(filter(None, parts)) + "\n"
            (folder / f"{text.id}.txt").write_bytes(content.encode())
            table.writerow([*metadata_cells(text), f"{text.id}.txt"])
