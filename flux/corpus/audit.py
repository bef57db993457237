"""How accurate this corpus is: a random sample of its posts, and what a reader found in them."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from extract.model import Post
from flux.corpus.field_stamps import stamp
from flux.corpus.snapshot import Snapshot
from flux.errors import CorpusError
from flux.files import atomic_write
from flux.measures import wilson_interval

AUDIT = "audit.json"
AUDITED = ("title", "author", "date", "categories", "tags", "language", "text", "comments")


class Accuracy(NamedTuple):
    """`low` and `high` are the bounds of a 95% Wilson interval."""

    field: str
    drawn: int
    checked: int
    right: int
    accuracy: float
    low: float
    high: float


@dataclass(slots=True)
class Audit:
    seed: int = 0
    posts: list[str] = field(default_factory=list)  # their ids
    # By post and field: whether it is right, and the `stamp` of the value that was judged.
    marks: dict[str, dict[str, tuple[bool, str]]] = field(default_factory=dict)
    # By post and field, the `stamp` of the value when the post was first drawn.
    shown: dict[str, dict[str, str]] = field(default_factory=dict)
    # What the sample was drawn from. An audit of flux 1.1 does not know that.
    day: str | None = None
    population: int | None = None  # kept posts
    blogs: int | None = None  # those with kept posts

    def origin(self, kept_now: int) -> str:
        """What the accuracies hold for, as a sentence."""
        if self.population is None:
            return "The sample was drawn from an earlier state of the corpus, of unknown size."
        then = f"posts: {self.population:,}; blogs: {self.blogs or 0:,}"
        return (
            f"The sample was drawn on {self.day} from what the corpus then kept ({then}), and "
            f"says nothing of posts that came later. The corpus now keeps {kept_now:,}."
        )

    def mark_on(self, post: Post, name: str) -> bool | None:
        """A mark ends when its value changes, unless by a correction: that would hide the error."""
        is_right, judged = self.marks.get(post.id or "", {}).get(name, (None, ""))
        return is_right if judged == stamp(post, name) or is_corrected(post, name) else None


def is_corrected(post: Post, name: str) -> bool:
    if name == "comments":
        return "comments" in post.corrected or any(comment.corrected for comment in post.comments)
    return name in post.corrected


def read_audit(corpus: Path) -> Audit:
    if not (path := corpus / AUDIT).exists():
        return Audit()
    try:
        stored = Audit(**json.loads(path.read_bytes()))
        marks = {
            post: {name: (bool(right), str(judged)) for name, (right, judged) in of_post.items()}
            for post, of_post in stored.marks.items()
        }
        shown = {post: dict(stamps) for post, stamps in stored.shown.items()}
        population, blogs = (n and int(n) for n in (stored.population, stored.blogs))
        posts = list(map(str, stored.posts))
        return Audit(int(stored.seed), posts, marks, shown, stored.day, population, blogs)
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise CorpusError(f"{path} is damaged. Restore it, or delete it and audit anew.") from None


def write_audit(corpus: Path, audit: Audit) -> None:
    with atomic_write(corpus / AUDIT) as stream:
        stream.write(json.dumps(asdict(audit), indent=1).encode())


def sampled_posts(snapshot: Snapshot, audit: Audit) -> Iterator[Post]:
    """The audit's posts, with those that were excluded since, but without the removed ones."""
    return filter(None, map(snapshot.get, audit.posts))


def audit_origin(snapshot: Snapshot) -> str:
    return read_audit(snapshot.path).origin(sum(part.kept for part in snapshot.parts()))


def accuracies(snapshot: Snapshot) -> list[Accuracy]:
    """The accuracy of each field that has been checked."""
    audit = read_audit(snapshot.path)
    posts = list(sampled_posts(snapshot, audit)) if audit.marks else []
    found = []
    for name in AUDITED:
        marks = [mark for post in posts if (mark := audit.mark_on(post, name)) is not None]
        if marks:
            shares = (sum(marks) / len(marks), *wilson_interval(sum(marks), len(marks)))
            rounded = (round(float(share), 4) for share in shares)
            found.append(Accuracy(name, len(posts), len(marks), sum(marks), *rounded))
    return found
