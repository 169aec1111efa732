"""The search page, its JSON API, and the console."""
