"""Where URLs come from: lists, web archives, search engines and dumps."""
