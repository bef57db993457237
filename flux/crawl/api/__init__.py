"""The API route: posts and comments from WordPress's REST API, a hundred to a request."""
