"""A corpus on disk: its folder, crawl state, archive and posts."""
