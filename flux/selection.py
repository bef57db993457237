"""Which texts of a corpus a search or an export covers."""

from dataclasses import dataclass
from typing import Literal

from detect.urls import blog_key
from flux.errors import UsageError

TextKind = Literal["post", "comment"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """A text must meet every condition that is set. Without a date it meets none on the year."""

    since: int | None = None  # first year
    until: int | None = None  # last year
    blogs: tuple[str, ...] = ()  # addresses; each also selects the blogs below it
    languages: tuple[str, ...] = ()
    kind: TextKind | None = None

    def __post_init__(self) -> None:
        if self.kind not in (None, "post", "comment"):
            raise UsageError(f"{self.kind!r} is no kind of text. Use post or comment.")
        if self.since is not None and self.until is not None and self.since > self.until:
            raise UsageError(f"The years {self.since}-{self.until} end before they begin.")
        if isinstance(self.blogs, str) or isinstance(self.languages, str):
            raise UsageError('Give blogs and languages as tuples, such as ("de",).')
        if self.languages:
            from flux.clean.filters import check_language  # slow to load

            object.__setattr__(self, "languages", tuple(map(check_language, self.languages)))

    def has_blog(self, blog: str) -> bool:
        return not self.blogs or blog_path(blog).startswith(tuple(map(blog_path, self.blogs)))

    def has_text(self, year: int | None, language: str | None) -> bool:
        return (
            (not self.languages or language in self.languages)
            and (self.since is None or (year is not None and year >= self.since))
            and (self.until is None or (year is not None and year <= self.until))
        )


EVERYTHING = Selection()


def blog_path(blog: str) -> str:
    """A blog's address in a form that begins the same form of every blog below it."""
    return blog_key(blog if "://" in blog else f"https://{blog}").rstrip("/") + "/"
