"""Moments of counts, their tail probabilities, and the tables built from them."""
