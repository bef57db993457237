"""From extracted posts to a corpus: languages, templates, marks, filters and duplicates."""
