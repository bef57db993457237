"""Responses that list posts: API answers, feeds, sitemaps and listing pages."""
