"""A blog's lists of its own posts, and whether they agree.

Each list is kept as the keys of its URLs. A list that is read to its end replaces what it named
before. One that is read only as far as it has new posts adds to that.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto

from flux.crawl.crawl_state import CrawlState
from flux.settings import Settings


class ListName(StrEnum):
    API = auto()
    SITEMAP = auto()
    FEED = auto()
    LISTING = auto()
    NEIGHBOURS = auto()  # the links from each post to the previous and the next


def add_to_list(state: CrawlState, name: ListName, keys: Iterable[str]) -> None:
    state.lists.setdefault(name, []).extend(keys)


def set_whole(state: CrawlState, name: ListName, whole: bool) -> None:
    """Record whether a list was read to its end."""
    state.whole_lists = [other for other in state.whole_lists if other != name]
    if whole:
        state.whole_lists.append(name)


def forget_list(state: CrawlState, name: ListName) -> None:
    state.lists.pop(name, None)
    set_whole(state, name, False)


@dataclass(frozen=True, slots=True)
class ComparedLists:
    """A blog's lists side by side, with the posts that they establish together."""

    posts: set[str]  # the keys of all that are known to exist
    lists: dict[str, set[str]]  # the keys that each list names
    whole: set[str]  # the names of the lists that were read to their end

    @property
    def agreeing(self) -> list[str]:
        """The whole lists that name every post, and nothing that is not there."""
        return [n for n, keys in self.lists.items() if n in self.whole and keys == self.posts]

    @property
    def is_proof(self) -> bool:
        """Whether two independent lists agree, which is the evidence that no post is unknown."""
        return len(self.agreeing) >= 2

    def objections(self) -> list[str]:
        """For each list that does not agree, the reason."""
        reasons = []
        for name, keys in self.lists.items():
            lacking = len(self.posts - keys)
            surplus = len(keys - self.posts)
            if name not in self.whole:
                if name != ListName.NEIGHBOURS:
                    reasons.append(f"{name}: not seen to its end")
            elif lacking:
                reasons.append(f"{name}: lacks {lacking:,} of {len(self.posts):,}")
            elif surplus:
                reasons.append(f"{name}: names {surplus:,} that the blog does not serve")
        return reasons


def compare_lists(state: CrawlState, settings: Settings) -> ComparedLists:
    """Work out which posts exist, from the lists and from what each URL answered."""
    notes = state.pages
    from_api = set(state.lists.get(ListName.API, ()))
    moves = {k: note.moved_to for k, note in notes.items() if note.moved_to and k not in from_api}

    def after_redirects(keys: Iterable[str]) -> set[str]:
        return {moves.get(key, key) for key in keys} if moves else set(keys)

    lists = {
        str(name): after_redirects(state.lists[name]) for name in ListName if state.lists.get(name)
    }
    whole = set(state.whole_lists)
    mentions = Counter(key for keys in lists.values() for key in keys)

    if ListName.SITEMAP in lists:  # it is right to leave out a post that says noindex
        lists[ListName.SITEMAP] |= {key for key, note in notes.items() if note.noindex}

    served = set(from_api)  # posts that exist, as far as their own pages tell
    absent: set[str] = set()  # URLs where the blog has nothing
    non_posts: set[str] = set()  # pages, attachments and unwanted types
    for key, note in notes.items():
        if key in from_api or key in moves:
            continue
        if not note.found and note.shortfall:
            served.add(key)  # the request failed, which does not show that the post is gone
        elif not note.found:
            absent.add(key)
        elif settings.wants_type(note.kind or "post"):
            served.add(key)
        elif note.kind in ("listing", "file") and (
            mentions[key] > 1 or key in lists.get(ListName.FEED, ())
        ):
            served.add(key)  # the lists know it as a post, but something else came in its place
        else:
            non_posts.add(key)

    links = {
        key: after_redirects(note.neighbours) - non_posts
        for key, note in notes.items()
        if note.neighbours
    }
    if links:
        # A post that was fetched before it deleted may still be linked from an older copy.
        deleted = {key for key in absent if key in links}
        chain, is_unbroken = _neighbour_chain(links)
        lists[str(ListName.NEIGHBOURS)] = chain - deleted
        mentions.update(chain - deleted)
        if is_unbroken:
            whole.add(ListName.NEIGHBOURS)

    # One list may be out of date. A 404 is believed if another, whole list lacks the post too.
    stale = {
        key
        for key in absent
        if mentions[key] < 2 and any(key not in lists[name] for name in whole & lists.keys())
    }
    posts = (mentions.keys() | served) - non_posts - stale
    return ComparedLists(posts, {name: keys - non_posts for name, keys in lists.items()}, whole)


def _neighbour_chain(links: dict[str, set[str]]) -> tuple[set[str], bool]:
    """All posts that link or are linked as neighbours, and whether each leads to all non_posts."""
    adjacent: dict[str, list[str]] = {key: [] for key in links}
    for key, targets in links.items():
        for target in targets:
            adjacent[key].append(target)
            adjacent.setdefault(target, []).append(key)
    waiting = [next(iter(adjacent))]
    reached = set(waiting)
    while waiting:
        unreached = [key for key in adjacent[waiting.pop()] if key not in reached]
        reached.update(unreached)
        waiting += unreached
    return set(adjacent), len(reached) == len(adjacent) > 1
