"""Posts and comments alike as texts, and the selections that choose among them."""
