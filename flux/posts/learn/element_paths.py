"""XPaths that find an element again on the other pages of its theme."""

import re
from collections.abc import Iterator

from extract.markup.tree import Element

ANCESTORS = 5  # how far above a nameless element a path may start
_MOST_CLASSES = 8
# An id or class that is the same on every post: without a post's number, category, tag or format.
_STABLE_NAME = re.compile(r"(?!.*\d\d|post-\d|(category|tag|format)-)[A-Za-z_][\w-]*", re.ASCII)


def paths_to(element: Element, reach: int = ANCESTORS) -> Iterator[str]:
    """Ways to address `element`: by its own names, then from each named ancestor."""
    below = ""
    for step in [element, *element.iterancestors()][: reach + 1]:
        for test in name_tests(step):
            yield f"//{test}{below}"
        if step.tag in ("article", "main", "body"):
            yield f"//{step.tag}{below}"
        if not _STABLE_NAME.fullmatch(str(step.tag)):
            return
        place = sum(1 for _ in step.itersiblings(str(step.tag), preceding=True)) + 1
        below = f"/{step.tag!s}[{place}]{below}"


def name_tests(element: Element) -> Iterator[str]:
    """XPath tests for the names of `element` that do not seem to change from post to post."""
    element_id = element.get("id", "")
    if _STABLE_NAME.fullmatch(element_id):
        yield f"*[@id='{element_id}']"
    classes = [
        f"[contains(concat(' ', normalize-space(@class), ' '), ' {name} ')]"
        for name in filter(_STABLE_NAME.fullmatch, element.get("class", "").split()[:_MOST_CLASSES])
    ]
    if len(classes) > 1:
        yield f"*{''.join(classes)}"  # first, as it is least likely to match anything else
    yield from (f"*{test}" for test in classes)
