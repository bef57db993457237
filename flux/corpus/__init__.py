"""What readers see of a corpus: its snapshots, and how they are published."""
