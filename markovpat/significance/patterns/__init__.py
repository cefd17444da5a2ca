"""Patterns: their syntax, their matches, and the law of their counts."""
