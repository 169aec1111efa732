"""Thin adapters that bring the parser to other crawlers."""
