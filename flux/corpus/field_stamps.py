"""Hashes of a post's fields, by which a reader's judgement stays with the value that was judged."""

from hashlib import blake2b

from extract.model import Post


def shown_value(post: Post, name: str) -> str:
    """A field as a reader is to judge it. The `encoding` is judged on all that is written."""
    if name == "encoding":
        return "\n\n".join(shown_value(post, n) for n in ("title", "author", "text", "comments"))
    if name == "comments":
        return "\n\n".join(f"{c.author}, {c.date}: {c.text}" for c in post.comments)
    value = getattr(post, name)
    return "|".join(value) if isinstance(value, tuple) else value or ""


def stamp(post: Post, name: str) -> str:
    return blake2b(shown_value(post, name).encode(errors="replace"), digest_size=6).hexdigest()
