from keras_orthner.evaluation.unseen import unseen_recall
from tests.mentions import marked


def test_only_new_names_count():
    training = [marked((0, 6, "Protein"), text="il - 2")]
    text = "IL-2, IL-4, IL-6"
    gold = [marked((0, 4, "Gene"), (6, 10, "Gene"), (12, 16, "Gene"), text=text)]
    predicted = [marked((0, 4, "Gene"), (6, 10, "Gene"), text=text)]
    assert unseen_recall(gold, predicted, training) == 50
    assert unseen_recall(gold, predicted, gold) is None
