"""Resumable runs that write one output for each input."""
