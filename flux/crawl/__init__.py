"""Finding and downloading the posts of each blog.

`crawl_shards` runs many hosts at once, `host` takes one from its seeds to its blogs, and
`blog_download` chooses a blog's route: `api`, or `pages` with the help of `from_feed`. `archived`
reads web archives instead. docs/internals/crawl.md explains the rules.
"""
