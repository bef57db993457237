"""The feed route: taking posts from a full-text feed where samples show that nothing is lost."""
