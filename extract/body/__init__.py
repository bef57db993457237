"""From the HTML of a post or comment to its blocks of text."""
