"""Rule files: vocabularies written by hand, in TOML."""

from xmlcrawl.parse.rules.book import Rule, RuleBook

__all__ = ["Rule", "RuleBook"]
