"""From captures to posts, without the network, for `flux build` and `flux extract`.

In a corpus, `extract_shard` takes each blog through these steps:

1. `blog_captures` finds the new captures, and `read_capture` cuts each into *pieces*: an API
   record, a page, a feed entry, the comments on one post. `pieces` stores them.
2. Pieces that share a post's id or URL form a *bundle*, and `merge` makes a post of each bundle.
3. `remake` does so for the bundles that have changed, cleans the posts and stores them.

`extract_files` is the simpler way of `flux extract`: one post for each page, and no corpus.
"""
