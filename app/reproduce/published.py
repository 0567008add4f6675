"""The figures in the chapter "Fine-Grained Sentiment Analysis" of Uladzimir Sidarenka's thesis.

Each triple is in the order sentiment, source, target.
"""

from typing import NamedTuple

Triple = tuple[float, float, float]


class Figures(NamedTuple):
    f1: Triple
    precision: Triple | None = None
    recall: Triple | None = None
    printed_macro_f1: float | None = None

    @property
    def macro_f1(self) -> float:
        return self.printed_macro_f1 or round(sum(self.f1) / len(self.f1), 3)


def _row(*values: float) -> Figures:
    """As the thesis prints it: precision, recall and F1 of each label, and macro F1."""
    f1, precision, recall = ((values[at], values[at + 3], values[at + 6]) for at in (2, 0, 1))
    return Figures(f1, precision, recall, values[9])


# By system and part.
RESULTS = {
    ("linear-crf", "train"): _row(0.949, 0.908, 0.928, 0.903, 0.87, 0.886, 0.933, 0.865, 0.898, 0.904),
    ("linear-crf", "dev"): _row(0.376, 0.319, 0.345, 0.298, 0.33, 0.313, 0.293, 0.231, 0.258, 0.305),
    ("linear-crf", "test"): _row(0.37, 0.28, 0.319, 0.305, 0.244, 0.271, 0.304, 0.244, 0.271, 0.287),
    ("lstm", "train"): _row(0.49, 0.75, 0.58, 0.45, 0.63, 0.52, 0.41, 0.73, 0.52, 0.54),
    ("lstm", "dev"): _row(0.283, 0.288, 0.278, 0.293, 0.372, 0.328, 0.254, 0.27, 0.259, 0.288),
    ("lstm", "test"): _row(0.29, 0.31, 0.29, 0.25, 0.31, 0.27, 0.23, 0.25, 0.24, 0.27),
    ("gru", "train"): _row(0.51, 0.66, 0.57, 0.42, 0.62, 0.5, 0.47, 0.63, 0.52, 0.53),
    ("gru", "dev"): _row(0.287, 0.246, 0.263, 0.287, 0.405, 0.335, 0.252, 0.205, 0.216, 0.271),
    ("gru", "test"): _row(0.3, 0.26, 0.28, 0.22, 0.28, 0.24, 0.24, 0.21, 0.22, 0.25),
}

# The rest is on dev, unless a part is named.
ABLATION = {
    "formal": Figures((0.343, 0.321, 0.282)),
    "morphological": Figures((0.344, 0.313, 0.252)),
    "lexical": Figures((0.326, 0.265, 0.263)),
    "syntactic": Figures((0.345, 0.359, 0.233)),
    "complex": Figures((0.324, 0.271, 0.263)),
}
ALL_FEATURES = Figures((0.346, 0.309, 0.26))

EMBEDDINGS = {
    ("lstm", "least-squares"): _row(0.268, 0.37, 0.307, 0.261, 0.414, 0.314, 0.223, 0.275, 0.245, 0.289),
    ("gru", "least-squares"): _row(0.256, 0.341, 0.291, 0.267, 0.395, 0.318, 0.229, 0.262, 0.245, 0.285),
    ("lstm", "word2vec"): _row(0.291, 0.329, 0.309, 0.2, 0.311, 0.244, 0.221, 0.219, 0.22, 0.257),
    ("gru", "word2vec"): _row(0.273, 0.355, 0.301, 0.207, 0.353, 0.257, 0.213, 0.26, 0.233, 0.264),
}

NARROW = {
    "linear-crf": _row(0.59, 0.64, 0.62, 0.26, 0.23, 0.24, 0.22, 0.20, 0.21, 0.36),
    "lstm": _row(0.62, 0.65, 0.63, 0.3, 0.35, 0.32, 0.26, 0.14, 0.18, 0.38),
    "gru": _row(0.62, 0.63, 0.62, 0.28, 0.33, 0.3, 0.23, 0.24, 0.23, 0.38),
}

UNNORMALIZED = {
    "linear-crf": _row(0.301, 0.278, 0.289, 0.276, 0.3, 0.287, 0.255, 0.23, 0.242, 0.273),
    "lstm": _row(0.274, 0.252, 0.261, 0.284, 0.367, 0.32, 0.237, 0.241, 0.237, 0.273),
    "gru": _row(0.266, 0.245, 0.252, 0.296, 0.369, 0.328, 0.232, 0.268, 0.245, 0.275),
}

# By system and order: F1 on train, and on dev.
TOPOLOGIES: dict[tuple[str, int], tuple[Triple, Triple]] = {
    ("linear-crf", 1): ((0.928, 0.887, 0.898), (0.345, 0.313, 0.258)),
    ("linear-crf", 2): ((0.919, 0.876, 0.811), (0.334, 0.32, 0.235)),
    ("linear-crf", 3): ((0.922, 0.89, 0.816), (0.332, 0.272, 0.24)),
    ("linear-crf", 4): ((0.925, 0.901, 0.827), (0.335, 0.304, 0.229)),
    ("semi-markov-crf", 1): ((0.931, 0.869, 0.813), (0.395, 0.298, 0.287)),
    ("semi-markov-crf", 2): ((0.931, 0.886, 0.827), (0.385, 0.282, 0.309)),
    ("semi-markov-crf", 3): ((0.933, 0.874, 0.815), (0.389, 0.287, 0.301)),
    ("semi-markov-crf", 4): ((0.931, 0.878, 0.817), (0.378, 0.291, 0.292)),
    ("tree-crf", 1): ((0.906, 0.881, 0.876), (0.331, 0.223, 0.243)),
    ("lstm", 1): ((0.584, 0.525, 0.521), (0.278, 0.328, 0.259)),
    ("lstm", 2): ((0.559, 0.458, 0.513), (0.285, 0.314, 0.218)),
    ("lstm", 3): ((0.54, 0.424, 0.501), (0.281, 0.303, 0.222)),
    ("gru", 1): ((0.57, 0.503, 0.519), (0.335, 0.263, 0.216)),
    ("gru", 2): ((0.587, 0.546, 0.544), (0.252, 0.298, 0.219)),
    ("gru", 3): ((0.606, 0.548, 0.605), (0.253, 0.306, 0.188)),
    ("tree-lstm", 1): ((0.43, 0.317, 0.305), (0.314, 0.256, 0.205)),
    ("tree-gru", 1): ((0.518, 0.372, 0.425), (0.292, 0.262, 0.193)),
}

TOP_FEATURES = {
    "state": [
        ("prntLemma=meiste -> TRG", 18.68),
        ("prntLemma=rettungsschirme -> TRG", 18.3),
        ("initChar=sty -> NON", -16.04),
        ("form=meisten -> NON", 15.99),
        ("prntLemma=urlauberin -> SNT", 14.74),
        ("lemma=anfechten -> SNT", 14.07),
        ("form=thomasoppermann -> TRG", 13.44),
        ("form=bezeichnete -> SNT", 13.25),
        ("deprel[0]|deprel[1]=NK|AMS -> NON", 12.92),
        ("trailChar=te. -> NON", 12.77),
    ],
    "transition": [
        ("NON -> TRG", -7.01),
        ("NON -> SRC", -6.85),
        ("NON -> SNT", -5.39),
        ("TRG -> SRC", -2.99),
        ("NON -> NON", 2.69),
        ("SRC -> NON", -2.59),
        ("SNT -> SNT", 2.54),
        ("TRG -> TRG", 2.31),
        ("SRC -> SRC", 2.19),
        ("SRC -> TRG", -2.07),
    ],
}

TEST_FEATURES, UNSEEN_TEST_FEATURES = 49_626, 34_186
