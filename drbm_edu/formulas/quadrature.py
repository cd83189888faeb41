"""A unit's mean and variance when its input is Gaussian, by Gauss–Hermite quadrature (lesson 14).

The average of f(S) over a Gaussian S is close to Σ_k weight_k f(μ + ρ z_k), for a few fixed nodes
z_k. The wider the Gaussian, the more nodes it takes not to step over the bend of the activation.
"""

from functools import cache

import numpy as np
from numpy import ndarray as Array
from scipy.special import roots_hermitenorm

from ..units.base import Unit, gain

# Seven nodes serve a sigmoid up to ρ = 2.5. Each doubling of ρ gets nodes half as far apart.
FEWEST_NODES = 7
THEIR_REACH = 2.5
MOST_DOUBLINGS = 6
BLOCK = 2**15  # this many inputs at a time stay in the processor's cache


def by_quadrature(mu: Array, rho_squared: Array, unit: Unit) -> Array:
    """`over_nodes`, with as many nodes for each S as its width needs."""
    shape = mu.shape
    mu = mu.ravel()
    rho = np.sqrt(rho_squared).ravel()
    width = np.fmax(rho * gain(unit) ** 0.5 / THEIR_REACH, 1)
    doublings = np.minimum(np.ceil(np.log2(width)), MOST_DOUBLINGS).astype(int)
    result = np.empty((3, 2, len(mu)), mu.dtype)
    for level in np.flatnonzero(np.bincount(doublings)):
        z, weights = nodes(FEWEST_NODES * 4**level).astype(mu.dtype)
        chosen = np.flatnonzero(doublings == level)
        for block in np.array_split(chosen, 1 + len(chosen) * len(z) // BLOCK):
            averages = over_nodes(mu[block], rho[block], unit, z, weights)
            for row, values in zip(result.reshape(6, -1), averages.reshape(6, -1), strict=True):
                row[block] = values  # quicker than all six at once
    return result.reshape(3, 2, *shape)


def over_nodes(mu: Array, rho: Array, unit: Unit, z: Array, weights: Array) -> Array:
    """m′ = E[A′(S)] and v′ = E[A″(S)] + Var[A′(S)], then their slopes in μ, then in ρ²."""
    A1, A2, A3 = unit.derivatives(mu + rho * z[:, None])
    mean = weights @ A1
    distance = A1 - mean
    variance = weights @ (A2 + distance**2)
    # The slopes in S of the two things averaged. S = μ + ρz moves by 1 with μ, and z/2ρ with ρ².
    slopes = [A2, A3 + 2 * distance * A2]
    by_mu = [weights @ slope for slope in slopes]
    by_rho_squared = [weights * z @ slope / np.maximum(2 * rho, 1e-4) for slope in slopes]
    return np.array([[mean, variance], by_mu, by_rho_squared])


@cache
def nodes(n: int) -> Array:
    """The nodes z and their weights, without those too far out to count."""
    z, weights = roots_hermitenorm(n)
    return np.array([z, weights / weights.sum()])[:, np.abs(z) < 10]
