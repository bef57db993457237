"""Studies: the questions of a paper in one file, and their tables and plots."""
