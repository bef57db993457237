"""From bytes to posts and comments. No I/O."""
