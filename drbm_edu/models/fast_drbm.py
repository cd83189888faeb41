"""The fast twin of `class_scores`, `gradient` and `centred` in `formulas.drbm`.

Read those first: this file works out the same numbers, and tests/test_fast_drbm.py holds it to
them. `drive` is xW + c, of shape (rows, hidden), so that α[row, y, j] = drive[row, j] + U[y, j].
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import get_blas_funcs

from ..units import Unit
from .centring import Centring
from .fast_sums import FEW, Sums, ones, row_sums, sums_in_blocks
from .machines import DRBMachine
from .rows import Matrix, dense
from .threads import has_threads

# A loss below this is rounding error.
NEGLIGIBLE = {kind: 8 * np.finfo(kind).eps for kind in (np.float32, np.float64)}


class SummedSlopes(NamedTuple):
    """−Σ log P(y|x) over a batch, the rows that have a gradient, and the slopes of Σ log P."""

    loss: float
    active: np.ndarray
    drive: np.ndarray
    U: np.ndarray
    d: np.ndarray


def class_scores(X: Matrix, machine: DRBMachine) -> np.ndarray:
    """d_y + Σ_j A(α_yj), up to a constant in each row."""
    W, U, _, c, d, unit = machine
    blocks = sums_in_blocks(unit, X @ W + c, U)
    return d + np.concatenate([sums.totals for _, sums in blocks])


def step(
    X: Matrix, y: np.ndarray, machine: DRBMachine, rate: float, centring: Centring | None = None
) -> float:
    """Add `rate` times the gradient to the parameters, and return the mean of −log P(y|x)."""
    W, U, _, c, d, unit = machine
    drive = X @ W
    drive += c
    loss, active, grad_drive, grad_U, grad_d = summed_slopes(unit, drive, U, d, y)
    if not len(grad_drive):
        return loss / len(y)
    if len(grad_drive) < len(y):
        X = X[active]
    rate /= len(y)
    bias_input = ones(len(grad_drive), c.dtype)  # c is the weight of an input that is always 1
    if centring:
        grad_U -= centring.rest * grad_d[:, None]
        grad_d -= centring.rest * row_sums(grad_U)
        rate = centring.shortened(rate, grad_U)
        X = _standardised(X, centring)
        bias_input = bias_input - X @ centring.centre
    grad_drive *= rate
    _add_product(W, X, grad_drive)
    c += bias_input @ grad_drive
    U += rate * grad_U
    d += rate * grad_d
    return loss / len(y)


def summed_slopes(
    unit: Unit, drive: np.ndarray, U: np.ndarray, d: np.ndarray, y: np.ndarray
) -> SummedSlopes:
    """The slopes of each block of rows, put together."""
    blocks = (_slopes_of_block(sums, d, y[rows]) for rows, sums in sums_in_blocks(unit, drive, U))
    first = next(blocks)
    if len(first.active) == len(y):
        return first
    loss, active, grad_drive, grad_U, grad_d = first
    actives, grad_drives = [active], [grad_drive]
    for block in blocks:
        loss += block.loss
        actives.append(block.active)
        grad_drives.append(block.drive)
        grad_U += block.U
        grad_d += block.d
    return SummedSlopes(loss, np.concatenate(actives), np.vstack(grad_drives), grad_U, grad_d)


def _slopes_of_block(sums: Sums, d: np.ndarray, y: np.ndarray) -> SummedSlopes:
    """Rows that are right to within rounding error are left out of the gradient.

    That saves most of the backward pass late in training, and keeps slow denormal numbers out.
    """
    scores = sums.totals + d
    scores -= scores.max(axis=1, keepdims=True)
    odds = np.exp(np.maximum(scores, -40))
    total = row_sums(odds)
    truth = np.arange(len(y)), y
    losses = np.log(total) - scores[truth]
    delta = odds / -total[:, None]
    delta[truth] += 1  # now [y is the label] − P(y|x)
    active = losses > NEGLIGIBLE[losses.dtype.type]
    rows = slice(None) if active.all() else active
    delta = delta[rows]
    means = sums.means(rows)
    grad_drive = (delta[:, None, :] @ means)[:, 0]
    grad_U = (delta.T[:, None, :] @ means.swapaxes(0, 1))[:, 0]
    grad_d = row_sums(delta.T)
    return SummedSlopes(float(losses.sum()), active, grad_drive, grad_U, grad_d)


def _standardised(X: Matrix, centring: Centring) -> Matrix:
    """gain · (x − centre). Sparse rows stay sparse where the centre is 0."""
    if sparse.issparse(X) and not centring.centre.any():
        scaled = X.data * centring.gain[X.indices]
        return sparse.csr_array((scaled, X.indices, X.indptr), X.shape)
    return (dense(X) - centring.centre) * centring.gain


def _add_product(W: np.ndarray, X: Matrix, steps: np.ndarray) -> None:
    """W += Xᵀsteps. On a small batch, that plain line's second pass over W is dear.

    SciPy's BLAS has threads of its own, which fight NumPy's, so it serves only on one core.
    """
    if sparse.issparse(X):
        # Only the weights of the words in this batch move.
        present, columns = np.unique(X.indices, return_inverse=True)
        transposed = sparse.csc_array((X.data, columns, X.indptr), (len(present), X.shape[0]))
        W[present] += transposed @ steps
    elif W.size > FEW and W.flags.c_contiguous and not has_threads():
        gemm = get_blas_funcs("gemm", dtype=W.dtype)  # BLAS sees transposes
        gemm(1.0, steps.T, X.T, beta=1.0, c=W.T, trans_b=True, overwrite_c=True)
    else:
        W += X.T @ steps
