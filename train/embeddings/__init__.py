"""Reading and training word vectors."""
