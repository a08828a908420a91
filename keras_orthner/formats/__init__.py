"""File formats: one module for each, and one registry."""

from keras_orthner.formats.reading import read_documents
from keras_orthner.formats.writing import write_documents

__all__ = ["read_documents", "write_documents"]
