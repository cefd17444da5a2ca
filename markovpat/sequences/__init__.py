"""Alphabets, and reading and encoding sequences."""
