"""Lesson 18: the Ising magnet, the lesson's own samplers, its exercises and its explorer."""

import ast
from itertools import pairwise

import nbformat
import numpy as np
import pytest
from helpers import ROOT
from probing import assert_right, assert_wrong
from scipy.special import entr, logsumexp, softmax

from drbm_edu import RBM, exact, widgets
from drbm_edu.datasets.magnet import Magnet
from drbm_edu.exercises.lessons import EXERCISES

EVERY_LATTICE = exact.configurations(16, (-1.0, 1.0))


def energies_by_pairs(V, side):
    below = [(i, (i + side) % side**2) for i in range(side**2)]
    beside = [(i, i - i % side + (i + 1) % side) for i in range(side**2)]
    return -sum(V[:, i] * V[:, j] for i, j in below + beside)


@pytest.mark.parametrize("T", [0.5, 2.27, 10])
def test_the_transfer_matrix_agrees_with_enumeration(T):
    magnet = Magnet(T, side=4)
    energies = energies_by_pairs(EVERY_LATTICE, 4)
    chances = softmax(-energies / T)
    assert magnet.log_partition == pytest.approx(logsumexp(-energies / T))
    assert magnet.mean_energy == pytest.approx(chances @ energies)
    assert magnet.entropy == pytest.approx(entr(chances).sum())
    assert np.allclose(np.exp(magnet.log_probability(EVERY_LATTICE)), chances)


def test_simulated_magnetisations_are_as_frequent_as_enumeration_says():
    magnet = Magnet(2.27, side=4)
    n_up = (EVERY_LATTICE > 0).sum(axis=1)
    expected = np.bincount(n_up, np.exp(magnet.log_probability(EVERY_LATTICE)))
    found = np.bincount((magnet.sample(10_000, 0) > 0).sum(axis=1)) / 10_000
    assert found == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(("T", "side"), [(1.5, 8), (2.27, 8), (2.4, 10), (5, 6)])
def test_the_simulation_has_settled_at_the_exact_energy(T, side):
    magnet = Magnet(T, side)
    energies = magnet.energy(magnet.sample(3000, 0))
    assert abs(energies.mean() - magnet.mean_energy) < 4 * energies.std() / 3000**0.5


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: Magnet(0), "at least 0.5"),
        (lambda: Magnet(np.nan), "at least 0.5"),
        (lambda: Magnet(side=5), "even"),
        (lambda: Magnet(side=64), "from 4 to 10"),
        (lambda: Magnet().sample(0), "n_samples"),
        (lambda: Magnet().energy(np.ones((8, 8))), r"\(lattices, 64\)"),
        (lambda: Magnet().log_probability(np.zeros((1, 64))), r"−1 and \+1"),
    ],
)
def test_bad_arguments_are_refused(call, advice):
    with pytest.raises(ValueError, match=advice):
        call()


@pytest.fixture
def lesson():
    """The functions that the lesson defines, with none of its cells run."""
    names = {"np": np, "pairwise": pairwise, "rng": np.random.default_rng(0)}
    names["log_mean"] = EXERCISES["log_mean_exp"].answer
    for cell in nbformat.read(ROOT / "notebooks/18_is_the_model_right.ipynb", 4).cells:
        if cell.cell_type == "code":
            for node in ast.parse(cell.source).body:
                if isinstance(node, ast.FunctionDef):
                    exec(ast.unparse(node), names)
    return names


def test_the_lessons_tempering_matches_enumeration_where_gibbs_is_stuck(lesson):
    W = np.array([[3, 0.5], [3, -0.5], [2, 0.3]])
    every_v = exact.configurations(3, (-1.0, 1.0))
    rbm = RBM.from_parameters(W, np.zeros(3), np.zeros(2), "bipolar", "bipolar")
    expected = np.exp(rbm.log_likelihood(every_v))

    def worst_gap(run):
        draws = lesson[run](np.ones((200, 3)), W, 150)[75:].reshape(-1, 1, 3)
        return np.abs((draws == every_v).all(axis=2).mean(axis=0) - expected).max()

    assert worst_gap("tempered_run") < 0.03
    assert worst_gap("gibbs_run") > 0.3


def test_the_lessons_ais_finds_the_exact_sum_from_both_sides(lesson):
    W = np.random.default_rng(0).normal(0.15, 0.2, (64, 6))
    rbm = RBM.from_parameters(W, np.zeros(64), np.zeros(6), "bipolar", "bipolar")
    draws = lesson["tempered_run"](np.ones((100, 64)), W, 80)[-1]
    assert lesson["ais"](W, 200) == pytest.approx(rbm.log_partition(), abs=0.25)
    assert lesson["reverse_ais"](draws, W, 200) == pytest.approx(rbm.log_partition(), abs=0.25)


def test_flip_chances_are_those_of_the_whole_lattices_energy():
    def one_spin_at_a_time(grids, T):
        side = grids.shape[1]
        V = grids.reshape(len(grids), -1)
        flipped = [V * np.where(np.arange(side**2) == i, -1, 1) for i in range(side**2)]
        rises = np.transpose(
            [energies_by_pairs(U, side) - energies_by_pairs(V, side) for U in flipped]
        )
        return np.minimum(1, np.exp(-rises / T)).reshape(grids.shape)

    assert_right("flip_chances", one_spin_at_a_time)
    assert_wrong("flip_chances", lambda grids, T: one_spin_at_a_time(grids, 2 * T), "2vn")
    assert_wrong("flip_chances", lambda grids, T: np.ones_like(grids))


def test_the_log_of_a_mean_must_not_overflow():
    assert_right("log_mean_exp", lambda w: np.logaddexp.reduce(w) - np.log(w.size))
    assert_wrong("log_mean_exp", lambda w: np.log(np.exp(w).mean()), "overflows")
    assert_wrong("log_mean_exp", lambda w: w.mean(), "mean of the logs")


@pytest.mark.parametrize(
    ("name", "line", "advice"),
    [
        ("flip_ratio", "1 / e^(2nv/T)", None),
        ("flip_ratio", "e^(2 v n / T)", "before over after"),
        ("flip_ratio", "min(1, e^(-2 v n/T))", "ratio itself"),
        ("flip_ratio", "e^(-(v n + R)/T) / e^((v n - R)/T)", "Cancel"),
        ("swap_ratio", "e^(-(γ - β)(E_1 - E_2))", None),
        ("swap_ratio", "exp((E_2 - E_1)(gamma - beta))", None),
        ("swap_ratio", "e^((beta - gamma)(E_2 - E_1))", "before over after"),
        ("swap_ratio", "e^(beta E_1 - beta E_2 - gamma E_1 + gamma E_2)", "one exponential"),
        ("jump_ratio", "q / ((1 - q) e^(2b))", None),
        ("jump_ratio", "exp(-2b) / (1/q - 1)", None),
        ("jump_ratio", "1 / e^(2b)", "Metropolis's ratio"),
        ("jump_ratio", "e^(2b) (1/q - 1)", "from down to up"),
    ],
)
def test_the_paper_exercises(name, line, advice):
    if advice:
        assert_wrong(name, lambda *_: line, advice)
    else:
        assert_right(name, lambda *_: line)


def test_the_explorers_verdict_is_that_of_an_exact_sum(no_pixels):
    explorer = widgets.MagnetExplorer(2000, n_hidden=4, T=2.0)
    model, magnet, verdict = explorer.model, explorer.magnet, explorer.verdicts[-1]
    assert not model.b_.any() and not model.c_.any()
    lattices = magnet.sample(4000, 1)
    kl = np.mean(magnet.log_probability(lattices) - model.log_likelihood(lattices))
    assert verdict.kl == pytest.approx(kl, abs=0.7)
    energy = magnet.energy(model.sample(200, 0)).mean() / 64
    assert verdict.energy == pytest.approx(energy, abs=0.1)
    assert verdict.share_up == pytest.approx(0.5, abs=0.15)
    explorer.close()
