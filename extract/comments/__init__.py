"""Finding the comments in a page, with their writers and their threads."""
