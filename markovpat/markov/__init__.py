"""Counting words, and fitting, storing and simulating Markov models."""
