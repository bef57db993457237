"""Finding damage in a corpus, and repairing it."""
