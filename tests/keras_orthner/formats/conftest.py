from collections import Counter

import pytest

from keras_orthner.formats import read_documents


@pytest.fixture
def notes():
    return Counter()


@pytest.fixture
def read(tmp_path, notes):
    """Save the content under a name, and read its documents."""

    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents([path], notes=notes, **options))

    return read
