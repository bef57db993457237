"""HTTP responses and their meaning: captures, failures, robots.txt, opt-outs and challenges.

Nothing here does I/O, so a crawl and a rebuild from WARC files read a response alike.
"""
