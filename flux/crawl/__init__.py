"""Finding and downloading the posts of each blog."""
