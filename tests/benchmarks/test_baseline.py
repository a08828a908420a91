from benchmarks.baseline import write_baseline
from keras_orthner.formats import read_documents


def test_any_abstract_makes_a_citation_that_reads(tmp_path):
    write_baseline(tmp_path, ["Gout\x01hurts. It is <rare> &\uffffold."], count=2, files=1)
    words = [document.text.split() for document in read_documents([tmp_path])]
    assert words == [["Gout", "hurts.", "It", "is", "<rare>", "&", "old."]] * 2
