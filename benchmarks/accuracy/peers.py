"""Another readable classifier: imodels' FIGS."""

import numpy as np
from imodels import FIGSClassifier

from rulomics.arrays import Bools, Floats
from rulomics.evaluate.comparators import Comparator, Scorer


class Figs(Comparator):
    """FIGS with ten splits, on the genes that the forest gets and with a threshold chosen as its is."""

    def __init__(self, genes: int = 500, random_state: int = 0) -> None:
        self.genes = genes
        self.random_state = random_state

    def _learn(self, values: Floats, sides: Bools, weights: Floats, is_inner: bool) -> Scorer:
        np.random.seed(self.random_state)  # noqa: NPY002 (FIGS ignores its own random_state)
        labels = sides.argmax(axis=1) if sides.shape[1] > 1 else sides[:, 0].astype(int)
        fit = FIGSClassifier(max_rules=10).fit(values, labels)
        return lambda new: fit.predict_proba(new)[None, :, -sides.shape[1] :]


PEERS = {"figs": Figs()}
