"""The cleaning of a whole blog in one call, for blogs that fit into memory."""

from flux.clean.whole_blog import BlogPatterns, Outline


def clean_blog(posts, settings):
    """Yield the posts that `posts()` gives, cleaned as a build would clean them."""
    outlines = [(Outline.of(post), lambda post=post: post) for post in posts()]
    patterns = BlogPatterns.learn(lambda: iter(outlines), settings)
    for outline, load_post in outlines:
        yield patterns.clean(load_post(), outline.marks)
