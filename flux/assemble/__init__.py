"""From the archived responses of a blog to its posts, without the network."""
