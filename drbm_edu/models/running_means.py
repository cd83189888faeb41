"""The means that the centred steps of an RBM or a DBM take off each layer."""

from collections.abc import Sequence

import numpy as np

# The share of the way that the means move towards each batch's.
SLIDE = 0.05


class RunningMeans:
    """Each layer's mean over the recent batches, as in Melchior, Fischer and Wiskott (2016).

    The present batch must not count. Taking its own mean off n rows shrinks their covariance by
    1/n, and the model would learn that weaker covariance.
    """

    def __init__(self) -> None:
        self.means: list[np.ndarray] = []

    def before(self, layers: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The means before this batch of each layer, which is then counted in."""
        latest = [layer.mean(axis=0) for layer in layers]
        earlier = self.means or latest
        self.means = [old + SLIDE * (new - old) for old, new in zip(earlier, latest, strict=True)]
        return earlier
