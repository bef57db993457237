"""`flux find`: a random sample of the living WordPress blogs in a language."""
