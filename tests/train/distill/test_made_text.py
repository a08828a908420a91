from keras_orthner import Document, Entity, Tagger
from train.distill.convention import without_strains
from train.distill.plain_sentences import with_each_name
from train.distill.rewording import reworded
from train.jobs import Part


def labelled(text, *mentions):
    entities = [
        Entity(at := text.index(name), at + len(name), label, name) for name, label in mentions
    ]
    return Document("d", text, entities)


def test_reworded_mentions_keep_their_offsets_and_leave_the_tags_out():
    source = labelled(
        "Both urea and BRCA1 were there too.", ("urea", "Chemical"), ("BRCA1", "Gene")
    )
    made = list(reworded([source] * 1000, ["ZZ12345"]))
    for document in made:
        assert [document.text[e.start : e.end] for e in document.entities] == ["ZZ12345", "BRCA1"]
    assert any("<i>BRCA1</i>" in d.text for d in made) and any(">and<" in d.text for d in made)


def test_a_strain_is_no_cell_line():
    texts = {"ZQ1 mice died.": "ZQ1", "ZQ1 was used.": "ZQ1", "HeLa grew.": "HeLa"}
    documents = [labelled(text, (name, "CellLine")) for text, name in texts.items()]
    part = without_strains(Part("p", documents, frozenset({"CellLine"})))
    assert [e.text for d in part.documents for e in d.entities] == ["HeLa"]


def test_each_listed_word_takes_the_place_of_a_mention():
    sentences = [labelled("Asthma woke him.", ("Asthma", "Disease")), labelled("No name here.")]
    names = [labelled(name, (name, "Disease")) for name in ("zorbitis", "two words")]
    made = with_each_name(sentences, names, Tagger.load(), ())
    assert {(d.text, d.entities[0][:3]) for d in made} == {
        ("Zorbitis woke him.", (0, 8, "Disease"))
    }


def test_a_sentence_keeps_its_other_mentions():
    mentions = (("Urea", "Chemical"), ("acne", "Disease"), ("BRCA1", "Gene"))
    name = labelled("zorbitis", ("zorbitis", "Disease"))
    made = next(
        with_each_name([labelled("Urea, acne, BRCA1", *mentions)], [name], Tagger.load(), ())
    )
    assert [made.text[e.start : e.end] for e in made.entities] == ["zorbitis", "Urea", "BRCA1"]


def test_a_name_that_the_teacher_misses_gets_more_sentences():
    frame = labelled("Your child may have cancer.", ("cancer", "Disease"))
    names = [labelled(name, (name, "Disease")) for name in ("asthma", "breakfast", "lunch")]
    made = [d.id for d in with_each_name([frame], names, Tagger.load(), {"breakfast"})]
    assert 1 == made.count("asthma") < made.count("lunch") < made.count("breakfast")
