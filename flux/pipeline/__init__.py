"""Building, updating and pruning a corpus: the stages, in their order."""
