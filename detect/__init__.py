"""Is this WordPress, which blog is it, and what kind of URL is this. No I/O."""
