"""From bytes to a tree of elements, and finding one's way in that tree."""
