"""Applying a selection to a snapshot, in the same way for queries, exports and reports."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import compress

from extract.model import Post
from flux.corpus.blog_descriptions import FIGURES
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.described_blogs import with_described_blogs
from flux.corpus.texts.facets import FACETS
from flux.corpus.texts.roles import Roles
from flux.corpus.texts.selection import LABEL, Selection, needs_query
from flux.corpus.texts.subcorpora import with_subcorpus_filters
from flux.corpus.texts.text import Text, separate, text_of
from flux.errors import DamagedCorpus, UsageError
from flux.options import hint


def resolve_selection(
    selection: Selection, snapshot: Snapshot, *, has_query: bool = False
) -> Selection:
    """`selection` with its subcorpus looked up. Raises `UsageError` for an unknown column."""
    selection = with_subcorpus_filters(selection, snapshot.path)
    selection = with_described_blogs(selection, snapshot)
    for condition in selection.conditions:
        if not (has_query and condition.is_on_labels):
            require_column(condition.facet, snapshot)
    return selection


def require_column(name: str, snapshot: Snapshot, other_choices: Iterable[str] = ()) -> None:
    """Refuse a mistyped column, which would otherwise pass for one that is empty."""
    if name.startswith(LABEL):
        raise needs_query(name)
    known = {*FACETS, *FIGURES, *snapshot.curation.columns}
    if name not in known:
        choices = [*sorted(known), *other_choices]
        raise UsageError(f"The corpus has no column {name!r}.{hint(name, choices)}")


def selects_only_comments(selection: Selection, snapshot: Snapshot, *, dropped: bool) -> bool:
    """Whether a resolved selection has comments and no post. It reads up to the first post."""
    if selection.only_comments:
        return True
    has_comment, roles = False, Roles(snapshot)
    with suppress(DamagedCorpus):  # whoever reads the texts reports the damage
        for post in snapshot.posts(dropped=dropped, has_blog=selection.has_blog):
            text = text_of(post, roles.around(post))
            if selection.has(text):
                return False
            has_comment = has_comment or any(map(selection.has, text.comments))
    return has_comment


def selected(
    post: Post,
    selection: Selection,
    roles: Roles,
    *,
    split_comments: bool,
    whole_threads: bool = False,
    rewrite: Callable[[Post], Post] | None = None,
) -> list[Text]:
    """The selected texts of `post`. Comments come inside their post, unless they are held back.

    Texts are chosen by what the post says, and then given as `rewrite` makes them.
    `whole_threads` is for a format that is made of threads.
    """
    whole, layers = text_of(post, roles.around(post)), selection.layers()
    split = split_comments or any(layer.kind for layer in layers)
    chosen = [selection.has(text) for text in (separate(whole) if split else [whole])]
    if not any(chosen):
        return []
    shown = text_of(post, roles.around(post), shown=rewrite(post)) if rewrite else whole
    if split:
        return list(compress(separate(shown), chosen))
    kept = [not selection.holds_back(comment, whole_threads) for comment in whole.comments]
    return [shown if all(kept) else _with_comments(shown, kept)]


def _with_comments(text: Text, kept: list[bool]) -> Text:
    post = replace(text.post, comments=tuple(compress(text.post.comments, kept)))
    return replace(text, post=post, source=post, comments=tuple(compress(text.comments, kept)))
