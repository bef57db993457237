"""What the one writer of a corpus works in: the folder, WARC files, crawl state and posts."""
