"""Corpora, recipes and the commands that train."""
