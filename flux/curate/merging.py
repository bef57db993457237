"""Which decisions go along when another corpus is merged into this one."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

from detect.urls import blog_key
from flux.corpus.decisions import Decision, in_force
from flux.store.removals import Removal

log = logging.getLogger(__name__)


def decisions_to_add(own: Sequence[Decision], others: Sequence[Decision]) -> list[Decision]:
    """Those in force in the other corpus that this one has not yet seen.

    Where the two disagree, an exclusion stands, and otherwise this corpus's own decision.
    """
    seen, theirs = set(own), in_force(others)
    standing = {(each.target, each.field): each for each in in_force(own)}
    added, outranked = [], []
    for decision in (each for each in theirs if each not in seen):
        rival = standing.get((decision.target, decision.field))
        if not rival and decision.action == "keep":
            rival = standing.get((decision.blog, None))
            rival = rival if rival and rival.action == "exclude" else None
        if rival and (rival.action, rival.value) == (decision.action, decision.value):
            continue
        if rival and decision.action != "exclude":
            outranked.append(decision)
        else:
            added.append(decision)

    # A post that is kept only here must not outrank the other corpus's exclusion of its blog.
    excluded = {e.target: e for e in added if (e.action, e.scope) == ("exclude", "blog")}
    judged_there = {each.target for each in theirs if not each.field}
    for kept in (e for e in standing.values() if (e.action, e.scope) == ("keep", "post")):
        if (exclusion := excluded.get(kept.blog)) and kept.target not in judged_there:
            added.append(replace(exclusion, scope="post", target=kept.target, url=kept.url))
    if outranked:
        message = "Decisions that give way to this corpus's own: %d, such as that on %s"
        log.warning(message, len(outranked), outranked[0].url)
    return added


def without_removed(decisions: Iterable[Decision], removals: Iterable[Removal]) -> list[Decision]:
    """A decision on what was removed can hold a name or a title, so it goes too."""
    blogs, urls = set(), set()
    for removal in removals:
        if removal.url == removal.blog:
            blogs.add(blog_key(removal.blog))
        else:
            urls.add(removal.url)
    return [
        each
        for each in decisions
        if each.blog not in blogs and urls.isdisjoint({each.url, each.url.partition("#")[0]})
    ]
