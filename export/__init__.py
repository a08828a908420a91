"""Writes a trained model as a SavedModel."""
