"""Build citable TEI corpora of WordPress posts and their comments."""
