"""The posts in a stream of one blog's API answers, outside any corpus."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count, groupby
from operator import itemgetter

from extract.lists.rest import ApiPost
from extract.model import Post, Provenance
from extract.rules import RuleSet
from flux.posts.api_posts import BLOG_NAME, Absent, ApiComments, ApiNames, ApiPosts, read_answer
from flux.posts.disk_dict import DiskDict
from flux.responses.capture import Capture
from flux.store.state import Skip

_NOWHERE = Provenance(file="", offset=0, time="", route="api")

_Told = tuple[int, ApiPost | ApiComments | Absent]  # with its place in the stream


class ApiAnswers:
    """Keeps them on disk until `finish`, since comments and names come after their posts."""

    def __init__(self, blog: str, rules: RuleSet) -> None:
        self._blog, self._rules, self._places = blog, rules, count()
        self._by_post: DiskDict[tuple[int, _Told]] = DiskDict()
        self._deletions: defaultdict[int | None, list[_Told]] = defaultdict(list)  # by comment
        self._names: dict[str, str] = {}
        self._skips: list[Skip] = []

    def add(self, capture: Capture, route: str, params: dict[str, str]) -> None:
        for value, keys, _ in read_answer(capture, route, params, _NOWHERE, self._rules):
            place = next(self._places)
            if isinstance(value, ApiNames):
                value.add_to(self._names)
            elif isinstance(value, Skip):
                self._skips.append(value)
            elif isinstance(value, Absent) and value.collection == "comments":
                self._deletions[value.id].append((place, value))
            elif isinstance(value, ApiPost | ApiComments | Absent):
                post_id = keys[0] if isinstance(keys[0], int) else 0
                self._by_post.put(f"{post_id:020} {place}", (post_id, (place, value)))

    def finish(self) -> Iterator[Post | Skip]:
        with closing(self._by_post):
            for post_id, of_post in groupby(self._by_post.values(), itemgetter(0)):
                records = self._replayed([told for _, told in of_post])
                if record := records.posts.get(post_id):
                    yield replace(
                        records.named(record, self._names),
                        blog=self._blog,
                        blog_title=self._names.get(BLOG_NAME),
                        comments=tuple(records.comments_on(post_id)),
                        provenance=None,
                    )
                yield from records.skips(set(records.posts), self._blog)
        yield from self._skips

    def _replayed(self, told: list[_Told]) -> ApiPosts:
        ids = {c.id for _, value in told if isinstance(value, ApiComments) for c in value.comments}
        told += (deletion for number in ids for deletion in self._deletions.get(number, ()))
        records = ApiPosts()
        for _, value in sorted(told, key=itemgetter(0)):
            records.add(value)
        return records
