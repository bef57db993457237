"""Finding a post in its page: its body, title, authors, date and terms."""
