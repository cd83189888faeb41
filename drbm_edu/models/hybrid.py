"""The hybrid DRBM learns to model its inputs, and so can miss some (lessons 10 and 19)."""

from dataclasses import dataclass

import numpy as np

from .. import formulas
from ..formulas.jumps import Neighbour, jump
from ..formulas.missing import SummedOut, by_mean_field, exactly
from ..units.built_in import BITS, Categorical
from . import fast_drbm
from .centring import Centring
from .jumping import Jumping
from .machines import DRBMachine
from .rows import Matrix, chunks, dense

# A step adds at most this many batches of unlabelled rows.
MOST_UNLABELLED = 2
# A row with up to this many gaps has them summed out exactly.
MOST_EXACT_GAPS = 8


@dataclass
class GenerativeTerm:
    """Steps up log P(x, y), with dreams that start at the data or at the last dreams."""

    machine: DRBMachine
    is_persistent: bool
    jumping: Jumping
    sparsity: float | None
    centring: Centring | None
    unlabelled: Matrix | None
    n_labelled: int
    rng: np.random.Generator
    dreams: tuple[np.ndarray, np.ndarray] | None = None

    def step(self, X: np.ndarray, y: np.ndarray, rate: float) -> None:
        W, U, b, c, d, unit = self.machine
        if self.unlabelled is not None:
            X, y = self._mixed_with(self.unlabelled, X, y)
        if self.is_persistent:  # otherwise the formula dreams from the data
            X_start, y_start = self.dreams or (X, y)
            alpha = X_start @ W + U[y_start] + c
            if self.jumping.is_due():
                alpha = self._after_a_jump(alpha, X @ W + U[y] + c)
            self.dreams = formulas.drbm.dream(alpha, W, U, b, d, unit, self.rng)
        grad_W, grad_U, grad_b, grad_c, grad_d = formulas.drbm.generative_gradient(
            X, y, W, U, b, c, d, unit, self.rng, self.dreams
        )
        slopes = formulas.drbm.Slopes(grad_W, grad_U, grad_c, grad_d)
        if self.centring:  # with no gain, since dreams are bits whatever the data are
            slopes = formulas.drbm.centred(slopes, self.centring.centre, gain=1, rest=0)
        for parameter, slope in zip((W, U, c, d, b), (*slopes, grad_b), strict=True):
            slope *= rate
            parameter += slope
        if self.sparsity:
            share_on = unit.mean(X @ W + U[y] + c).mean(axis=0)
            c += rate * (self.sparsity - share_on)

    def _after_a_jump(self, alpha: np.ndarray, alpha_data: np.ndarray) -> np.ndarray:
        """The chains' new hidden inputs. Here h has two neighbours: the inputs and the label."""
        W, U, b, c, d, unit = self.machine
        neighbours = [Neighbour(W, b, BITS), Neighbour(U, d, Categorical(len(d)))]
        _, (X, one_hot), n_jumps = jump(alpha, alpha_data, c, unit, neighbours, self.rng)
        self.jumping.record(n_jumps)
        return X @ W + one_hot @ U + c

    def _mixed_with(
        self, unlabelled: Matrix, X: np.ndarray, y: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A batch in which labelled and unlabelled rows have, on average, their true shares."""
        ratio = unlabelled.shape[0] / self.n_labelled
        n_more = self._rounded_at_random(len(y) * min(ratio, MOST_UNLABELLED))
        n_own = self._rounded_at_random(len(y) * min(1, MOST_UNLABELLED / ratio))
        if not n_more:
            return X, y
        more = dense(unlabelled[self.rng.integers(unlabelled.shape[0], size=n_more)])
        # With a label drawn from P(y|x), this is on average a step up log P(x).
        guesses = formulas.drbm.draw_class(fast_drbm.class_scores(more, self.machine), self.rng)
        return np.vstack([X[:n_own], more]), np.concatenate([y[:n_own], guesses])

    def _rounded_at_random(self, count: float) -> int:
        """A whole number whose mean is `count`."""
        return int(count + self.rng.random())


def sum_out(X: np.ndarray, missing: np.ndarray, machine: DRBMachine) -> SummedOut:
    """Each row's gaps, summed out exactly if they are few, and otherwise by mean field.

    Hand it a chunk of rows at a time.
    """
    scores = np.empty((len(X), len(machine.d)), X.dtype)
    filled = X.copy()
    n_gaps = missing.sum(axis=1)
    for row in np.flatnonzero((n_gaps > 0) & (n_gaps <= MOST_EXACT_GAPS)):
        scores[[row]], filled[[row]] = exactly(X[row], missing[row], *machine)
    whole = np.flatnonzero(n_gaps == 0)
    W, U, b, c, d, unit = machine
    for chunk in chunks(len(whole), U.size):
        x = X[whole[chunk]]
        scores[whole[chunk]] = formulas.drbm.class_scores(x, W, U, c, d, unit) + (x @ b)[:, None]
    many = n_gaps > MOST_EXACT_GAPS
    if many.any():
        scores[many], filled[many] = by_mean_field(X[many], missing[many], *machine)
    return SummedOut(scores, filled)
