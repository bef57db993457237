"""What a corpus holds and what it left out: a page, JSON, CSV files and a data sheet."""
