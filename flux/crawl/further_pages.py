"""Following a post from its first page to its further parts and all its comment pages."""

from detect.post_pages import part_url
from extract.lists import navigation
from extract.lists.navigation import Slot
from extract.markup.document import Document
from flux.crawl.crawl_state import Shortfall
from flux.crawl.visit import PageMarks, Visit, is_page, is_refusal, parse_page
from flux.responses.capture import Capture

MOST_PAGES = 1000  # of one post


async def fetch_further_pages(
    visit: Visit, first: Capture, page: Document, *, has_unlinked_parts: bool
) -> tuple[set[int], Shortfall | None]:
    """Returns the ids of the comments on all pages, and what went wrong, if anything did."""
    comments = navigation.comment_ids(page)
    waiting = navigation.further_pages(page, first.url)
    is_single = "single" in page.classes
    shortfall = Shortfall.CUT if _is_cut(visit, first, page) else None
    done: set[Slot] = set()
    if probing := has_unlinked_parts and ("part", 2) not in waiting:
        waiting["part", 2] = part_url(first.url, 2)
    while todo := waiting.keys() - done:
        done.add(slot := min(todo))
        url, is_guess = waiting[slot], probing and slot[0] == "part"
        if len(done) > MOST_PAGES:
            visit.skip(url, "page_limit", f"a post with over {MOST_PAGES} pages")
            return comments, Shortfall.PARTIAL
        answer = await visit.ask(url, optional=is_guess)
        if not is_page(answer):
            if is_refusal(answer) or not is_guess:
                visit.note_miss(url, answer)
                shortfall = Shortfall.PARTIAL
            continue
        page = parse_page(answer)
        if is_single and "single" not in page.classes:
            shortfall = Shortfall.PARTIAL
            continue
        if is_guess:
            if not navigation.is_part(page, slot[1]):
                continue
            waiting["part", slot[1] + 1] = part_url(first.url, slot[1] + 1)
        shortfall = shortfall or (Shortfall.CUT if _is_cut(visit, answer, page) else None)
        visit.fetched.add(url)
        anchors = navigation.comment_ids(page)
        if slot[0] == "part" or not anchors or anchors - comments:  # else the pages repeat
            waiting = navigation.further_pages(page, first.url) | waiting
        comments |= anchors
    return comments, shortfall


def _is_cut(visit: Visit, capture: Capture, page: Document) -> bool:
    return visit.marks.closed and not PageMarks.of(capture, page).closed
