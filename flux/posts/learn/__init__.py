"""Learns a blog's habits from a sample of its pages, without any I/O.

Habits are what the extractor cannot tell from one page: where the theme puts each field, whether
the day comes before the month, the time zone. The API and the feed supply the true values.
"""
