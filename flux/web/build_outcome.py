"""What the builds so far have come to, in a heading and a few sentences."""

from typing import NamedTuple

from flux.corpus.census import Census
from flux.store.state import LED_SOMEWHERE
from flux.web.runs import RunStatus


class BuildOutcome(NamedTuple):
    heading: str
    kind: str  # as that of a notice
    sentences: list[str]
    can_go_on: bool


def build_outcome(
    run: RunStatus | None, census: Census | None, *, has_sources: bool
) -> BuildOutcome:
    """`census` is None if there is no corpus yet. The corpus is ready only if nothing is amiss."""
    census = census or Census()
    now = census.unfinished or census
    waiting = now.seeds["waiting"] + now.blogs["waiting"]
    is_cut_short = (
        run and run.ending != "done" and (run.order.get("search") or run.order.get("changes"))
    )
    can_go_on = bool(waiting or has_sources or census.unfinished or is_cut_short)
    failed = now.blogs["failed"] + now.blogs["parked"] + now.blogs["opted_out"]
    no_blog = sum(
        count for name, count in now.seeds.items() if name not in (*LED_SOMEWHERE, "waiting")
    )
    lacking = now.completeness["incomplete"]
    rejected = len(run.result.get("rejected", ())) if run else 0
    counts = {
        "Still waiting": waiting,
        "Blogs that could not be read": failed,
        "Addresses that led to no blog": no_blog,
        "Blogs in another language": now.blogs["other_language"],
        "Blogs that lack posts or comments": lacking,
        "Lines that were not understood": rejected,
    }
    sentences = _gains(run, census) + [f"{words}: {n:,}." for words, n in counts.items() if n]
    if run and run.error and (can_go_on or not census.kept):
        heading, kind = "The last run failed", "error"
    elif can_go_on:
        heading, kind = _pause(run), "warning"
    elif not census.kept:
        heading, kind = "The corpus has no posts", "error"
    elif failed and not now.blogs["done"]:
        heading, kind = "No blog could be read", "error"
    elif run and run.ending != "done":
        heading, kind = (
            "The last run failed" if run.error else "Stopped before anything had changed",
            "warning",
        )
    elif failed or no_blog or lacking or rejected:
        heading, kind = "Done, but not everything came in", "warning"
    else:
        heading, kind = "The corpus is ready", "outcome"
    return BuildOutcome(heading, kind, sentences, can_go_on)


def _pause(run: RunStatus | None) -> str:
    if run and run.ending == "stopped":
        return "Stopped"
    return "Something still waits" if run and run.ending else "The last run was interrupted"


def _gains(run: RunStatus | None, census: Census) -> list[str]:
    sentences = []
    if run and "found" in run.result:
        sentences.append("Blogs found: {:,} of the {:,} asked for.".format(*run.result["found"]))
    if census.kept:
        sentences.append(f"The corpus keeps {census.kept:,} post{'' if census.kept == 1 else 's'}.")
    if run and run.order.get("kept_before") and "kept" in run.result:
        change = run.result["kept"] - run.order["kept_before"]
        words = f"{abs(change):,} {'more' if change > 0 else 'fewer'}" if change else "no more"
        sentences.append(f"The last run left it with {words} than before.")
    if dropped := census.dropped.total():
        sentences.append(f"Dropped pages: {dropped:,}.")
    return sentences
