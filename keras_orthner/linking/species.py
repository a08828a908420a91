"""The third step, for genes: which species' gene is meant."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from keras_orthner.linking.arrays import Arrays, largest, spread
from keras_orthner.linking.names import checksums
from keras_orthner.linking.ranker import Choices, choices_of

# Words for each taxon. One that ends with a space is whole, and any other is a beginning.
_CUES = {
    9606: ("human", "patient", "women ", "men ", "children ", "hela ", "hek"),
    10090: ("mouse ", "mice ", "murine ", "c57", "balb"),
    10116: ("rat ", "rats ", "wistar ", "sprague "),
    7955: ("zebrafish ", "danio "),
    7227: ("drosophila ", "flies "),
    559292: ("yeast", "cerevisiae "),
    0: ("arabidopsis ", "elegans ", "xenopus ", "porcine ", "bovine ", "chick", "rabbit", "pigs "),
}
_TAXA = np.array(list(_CUES))
_CUE_TAXON = {cue.encode(): place for place, cues in enumerate(_CUES.values()) for cue in cues}
# A look-ahead leaves a cue's last space for the next cue to begin with.
_CUE = re.compile(b" (?=[%s])(?=(%s))" % (bytes({c[0] for c in _CUE_TAXON}), b"|".join(_CUE_TAXON)))
_PLAIN = bytes(ord(chr(n).lower()) if bytes([n]).isalnum() else ord(" ") for n in range(256))
_OPENING = 150  # characters: about a title


def weigh_species(
    index: Arrays,
    texts: Sequence[str],
    document: np.ndarray,
    names: Sequence[str],
    group: np.ndarray,
) -> Choices:
    """The genes of each question's group. `document` has its place among the `texts`."""
    question, gene = spread(index["group_edges"][group], index["group_edges"][group + 1])
    is_taxon = index["concept_taxon"][gene][:, None] == _TAXA
    taxon = np.where(is_taxon.any(1), is_taxon.argmax(1), len(_TAXA) - 1)
    home = document[question]
    counts, opening = _count_cues(texts, document)
    spelt = index["concept_spelling"][gene] == checksums(names)[question]
    shapes = np.array([(n.isupper(), n[:1].isupper() and n[1:].islower()) for n in names], float)
    shapes *= np.array([" " not in name for name in names])[:, None]
    sizes = np.bincount(document)[home]
    gold, silver = (index[f"concept_{source}"][gene].astype(float) for source in ("gold", "silver"))
    offered = largest(question, counts[home, taxon], len(names))[question]
    return choices_of(
        question,
        gene,
        *(taxon == place for place in (0, 1, 2, len(_TAXA) - 1)),
        counts[home, taxon] > 0,
        np.log1p(counts[home, taxon]),
        counts[home, taxon] / (counts.sum(1)[home] + 0.5),
        offered / (counts.max(1)[home] + 0.5),
        opening[home, taxon],
        opening.any(1)[home],
        *np.log1p(counts[home][:, :3]).T,
        np.log1p(counts[home][:, 3:].sum(1)),
        spelt,
        np.bincount(question, spelt)[question] > 0,
        *shapes[question].T,
        *(np.bincount(document, shape)[home] / sizes for shape in shapes.T),
        *(count / (np.bincount(question, count)[question] + 1) for count in (gold, silver)),
        gold + silver > 0,
        np.log(np.bincount(question)[question]),
    )


def _count_cues(texts: Sequence[str], wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How often each text speaks of each taxon, and whether its opening does."""
    counts, opening = np.zeros((2, len(texts), len(_TAXA)))
    for number in np.unique(wanted).tolist():
        plain = f" {texts[number]} ".encode("ascii", "replace").translate(_PLAIN)
        for match in _CUE.finditer(plain):
            place = _CUE_TAXON[match[1]]
            counts[number, place] += 1
            if match.start() < _OPENING:
                opening[number, place] = 1
    return counts, opening
