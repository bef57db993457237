"""Keyword in context, from a full-text index inside the corpus."""
