"""Motifs: finding them, scanning for them, and their files."""
