"""From what a user asks for to decisions, each checked against the corpus."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from detect.urls import url_key
from extract.markup.text import one_line
from extract.model import Post
from flux.corpus.curation import obstacle_to_keeping
from flux.corpus.decisions import CONFIRMED, RULING, Action, Decision, in_force
from flux.corpus.field_stamps import stamp
from flux.corpus.snapshot import Snapshot
from flux.corpus.targets import Targets
from flux.curate.fields import check_column, check_field, checked_value, column_name
from flux.curate.subjects import Subject, find_subject
from flux.errors import UsageError
from flux.options import hint
from flux.store.folder import CorpusFolder


class DecisionBatch:
    """Gathers new decisions. Nothing is stored, so one error leaves all as it was."""

    def __init__(
        self, snapshot: Snapshot, earlier: Sequence[Decision], columns: Iterable[str] = ()
    ) -> None:
        self._targets = Targets(CorpusFolder(snapshot.path), snapshot, earlier)
        self.columns = {*snapshot.curation.columns, *map(check_column, map(column_name, columns))}
        self.new: list[Decision] = []
        self._time = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        self._standing: dict[tuple[str, str], dict[str | None, Decision]] = {}
        for decision in in_force(earlier):  # by URL as well, since a post's id can change
            for key in (("id", decision.target), (decision.scope, url_key(decision.url))):
                self._standing.setdefault(key, {})[decision.field] = decision

    def close(self) -> None:
        self._targets.close()

    def subject(self, name: str) -> Subject:
        """What a URL or id names. Raises `UsageError`, with a suggestion if there is one."""
        return find_subject(self._targets, name)

    def standing(self, subject: Subject) -> dict[str | None, Decision]:
        """The earlier decisions in force, by field; under None the one to exclude or keep."""
        by_url = self._standing.get(("post", url_key(subject.url)), {})
        own = self._standing.get(("id", subject.target), {})
        return by_url | own if subject.scope == "post" else own

    def judge(self, subject: Subject, action: Action, why: str | None) -> None:
        """Add the decision to exclude or to keep a subject."""
        post = subject.item
        if action == "keep" and isinstance(post, Post) and post.drop:
            obstacle = obstacle_to_keeping(post)
            if obstacle:
                raise UsageError(f"{subject.url} cannot be kept: {obstacle}.")
        self._add(subject, action, why)

    def set(self, subject: Subject, field: str, value: str, why: str | None) -> None:
        field = column_name(field)
        if field == CONFIRMED and isinstance(subject.item, Post):
            self._confirm(subject, subject.item, value, why)
            return
        check_field(field, subject.scope, self.columns)
        self._add(subject, "set", why, field, checked_value(field, value))

    def _confirm(self, subject: Subject, post: Post, doubts: str, why: str | None) -> None:
        """End these doubts, or `all` that the post has. Its values stay those of extraction."""
        earlier = self.standing(subject).get(CONFIRMED)
        confirmed = earlier.confirmed() if earlier else {}
        for doubt in post.doubts if doubts == "all" else doubts.split("|"):
            if doubt in post.doubts:
                confirmed[doubt] = stamp(post, doubt)
            elif doubt not in confirmed:
                raise UsageError(f"{subject.url} has no doubt {doubt!r} to confirm.")
        if confirmed:
            names = sorted(confirmed)
            stamps = "|".join(confirmed[name] for name in names)
            self._add(subject, "set", why, CONFIRMED, "|".join(names), stamps=stamps)

    def undo(self, subject: Subject, why: str | None, field: str | None = None) -> None:
        standing = self.standing(subject)
        if not standing:
            raise UsageError(f"There is no decision on the {subject.scope} {subject.url} to undo.")
        field = field and column_name(field)
        key = None if field == RULING else field
        if field and key not in standing:
            known = [name for name in standing if name]
            advice = hint(field, known) if known else ""
            raise UsageError(f"{field} was not set for {subject.url}.{advice}")
        undone = [standing[key]] if field else standing.values()
        for target in dict.fromkeys(each.target for each in undone):
            self._add(subject, "undo", why, field, target=target)

    def _add(
        self,
        subject: Subject,
        action: Action,
        why: str | None,
        field: str | None = None,
        value: str | None = None,
        *,
        target: str | None = None,
        stamps: str | None = None,
    ) -> None:
        why = one_line(why or "") or None
        old = self.standing(subject).get(field)
        is_same = old and (old.action, old.value, old.stamps) == (action, value, stamps)
        if old and is_same and why in (None, old.why):
            return
        self.new.append(
            Decision(
                time=self._time,
                action=action,
                scope=subject.scope,
                target=target or subject.target,
                url=subject.url,
                blog=subject.blog,
                field=field,
                value=value,
                why=why,
                stamps=stamps,
            )
        )
