"""The records that flux itself writes into an archive, to tell extraction what a crawl found.

Their URLs lie below the blog's address, and are never asked for.
"""

NOTES_FOLDER = "flux-note/"
FEED_NOTE = f"{NOTES_FOLDER}posts-from-feed.xml"  # see `feed_posts`
UNREAD_NOTE = f"{NOTES_FOLDER}unread-pages.txt"  # posts that may say noindex, one URL a line


def is_note(url: str) -> bool:
    return url.endswith((FEED_NOTE, UNREAD_NOTE))
