"""What a check of a corpus finds."""

from dataclasses import dataclass

from flux.lines import printable

REPAIR = "Run flux check --repair."


@dataclass(frozen=True, slots=True)
class Finding:
    """A damaged or missing file of a corpus. As a string, it is one line for people."""

    file: str  # relative to the corpus folder
    fault: str
    remedy: str = REPAIR

    def __str__(self) -> str:
        return printable(f"{self.file}: {self.fault}. {self.remedy}")
