"""The page route: finding posts in sitemaps, feeds and listings, and fetching their pages."""
