"""The exercises, explorers and logo of lessons 12 and 13."""

from types import SimpleNamespace

import numpy as np
import pytest
from probing import assert_right, assert_wrong
from scipy.special import softmax

from drbm_edu import RBM, formulas, plots, units, widgets

LETTERS = "ACGT-"


def slope(F, V):
    nudges = 1e-5 * np.eye(V.shape[1])
    return np.column_stack([(F(V + nudge) - F(V - nudge)) / 2e-5 for nudge in nudges])


def test_letter_probabilities():
    def by_enumeration(h, W, b, q):
        n = len(b) // q
        V = np.eye(q)[np.indices([q] * n).reshape(n, -1).T].reshape(-1, n * q)
        return (softmax(V @ (b + W @ h)) @ V).reshape(n, q)

    assert_right("letter_probabilities", by_enumeration)
    assert_right(
        "letter_probabilities",
        lambda h, W, b, q: [softmax(part) for part in np.split(b + h @ W.T, len(b) // q)],
    )
    assert_wrong("letter_probabilities", lambda *a: by_enumeration(*a).ravel(), "shape")
    assert_wrong("letter_probabilities", lambda h, W, b, q: by_enumeration(-h, W, b, q))


def test_mutation_score():
    def by_likelihood(v, position, letter, W, b, c, q):
        table = v.reshape(-1, q).copy()
        table[position] = np.arange(q) == letter
        rbm = RBM.from_parameters(W, b, c, visible=units.Categorical(q))
        before, after = rbm.log_likelihood([v, table.ravel()])
        return after - before

    def in_place(v, position, letter, W, b, c, q):
        v.reshape(-1, q)[position] = np.arange(q) == letter
        return by_likelihood(v, position, letter, W, b, c, q)

    assert_right("mutation_score", by_likelihood)
    assert_wrong("mutation_score", in_place, "not a copy")
    assert_wrong("mutation_score", lambda *a: np.exp(by_likelihood(*a)))
    assert_wrong("mutation_score", lambda v, position, *a: by_likelihood(v, position - 1, *a))


def test_nearest_identity():
    def by_letters(new, known, q, best=max):
        new, known = (rows.reshape(len(rows), -1, q).argmax(axis=2) for rows in (new, known))
        return [best((row == other).mean() for other in known) for row in new]

    assert_right("nearest_identity", by_letters)
    assert_wrong("nearest_identity", lambda *a: by_letters(*a, best=min))
    assert_wrong("nearest_identity", lambda n, k, q: (n @ k.T).max(1))


def test_any_couplings_with_the_right_landscape_pass():
    assert_right("sum_out", lambda W, b, c: (W @ W.T - np.diag((W**2).sum(axis=1)), c @ W.T + b))
    assert_right("sum_out", lambda W, b, c: [2 * np.triu(W @ W.T), b + W @ c])
    assert_wrong("sum_out", lambda W, b, c: (W.T @ W, b), "not in the form")
    assert_wrong("sum_out", lambda W, b, c: W @ W.T, "not in the form")
    assert_wrong("sum_out", lambda W, b, c: (W @ W.T, b - W @ c))


def test_wide_score():
    def by_differences(V, W, b, c, width):
        def F(V):
            bipolar = formulas.rbm.free_energy(V, W, b, c, units.Bipolar())
            return (V**2).sum(axis=1) / (2 * width**2) + bipolar

        return -slope(F, V)

    assert_right("wide_score", by_differences)
    assert_wrong("wide_score", lambda *a: -by_differences(*a), "minus")
    assert_wrong("wide_score", lambda V, W, b, c, width: by_differences(V, W, b, 0 * c, width))


def test_warm_step():
    def langevin(V, S, noise, step):
        return V + step * S + (2 * step) ** 0.5 * noise

    assert_right("warm_step", lambda V, S, noise, step, T: langevin(V, S / T, noise, step * T))
    assert_wrong("warm_step", lambda V, S, n, step, T: langevin(V, S / T, n, step))
    assert_wrong("warm_step", lambda V, S, noise, step, T: langevin(V, S, noise, step * T))


def small_family():
    rng = np.random.default_rng(0)
    V = np.eye(5)[rng.integers(5, size=(60, 4))].reshape(60, 20)
    W, b, c = rng.normal(size=(20, 3)), rng.normal(size=20), rng.normal(size=3)
    return SimpleNamespace(V=V, rbm=RBM.from_parameters(W, b, c, visible=units.Categorical(5)))


@pytest.fixture
def family():
    return small_family()


def explorer_arguments():
    """Cheap stand-ins for what the lessons pass, for the tests that work every explorer."""

    def sweep(V, W, A, T, rng):
        return np.where(A(V @ W) @ W.T > T * rng.logistic(size=V.shape), 1, -1)

    def accuracy(model, V):
        return (model.reconstruct(V) * V).sum(axis=1) / 4

    V, rbm = small_family().V, small_family().rbm
    quick = RBM(visible=units.Categorical(5), max_epochs=6, learning_rate=0.3)
    return {
        "FamilyExplorer": [quick, V, V[:10], LETTERS, accuracy],
        "MotifExplorer": [rbm, V, LETTERS],
        "MutationExplorer": [rbm, V, LETTERS],
        "RecallExplorer": [2 * np.eye(9)[:2] - 1, sweep, {"counting": np.exp, "plain": abs}],
        "FlowExplorer": [
            np.eye(2),
            {2: lambda V: -np.tanh(V), 1: np.sin},
            lambda V, S, noise, step: V + step * S + noise,
        ],
    }


def test_a_mutation_scores_the_difference_of_free_energies(family):
    def F(word):
        return family.rbm.free_energy([np.eye(5)[[*map(LETTERS.index, word)]].ravel()])[0]

    explorer = widgets.MutationExplorer(family.rbm, family.V, LETTERS, sequence="ac gt")
    explorer.set(position=3, letter="-")
    assert f"T → - at position 3: score {F('ACGT') - F('ACG-'):+.1f}." in explorer._status.value
    explorer.buttons["Keep the change"].click()
    explorer.set(position=0, letter="G")
    assert f"score {F('ACG-') - F('GCG-'):+.1f}." in explorer._status.value


@pytest.mark.parametrize(
    ("typed", "message"), [("", "0 letters"), ("ACGTA", "needs 4"), ("AC<T", "'<' is not")]
)
def test_a_mistyped_sequence_is_explained_and_kept(family, typed, message):
    explorer = widgets.MutationExplorer(family.rbm, family.V, LETTERS)
    explorer.set(sequence=typed)
    explorer.buttons["Keep the change"].click()
    assert message in explorer.error
    assert explorer.controls["sequence"].value == typed
    explorer.buttons["Start again"].click()
    assert not explorer.error


def test_a_motif_ignores_what_a_position_s_letters_share(family):
    W = np.zeros((20, 2))
    W[:5, 0], W[[7, 18, 11], 1] = 50, [3, 2, 1]
    rbm = RBM.from_parameters(W, np.zeros(20), np.zeros(2), visible=units.Categorical(5))
    assert "G at 1, T at 3, C at 2" in widgets.MotifExplorer(rbm, family.V, LETTERS)._status.value


@pytest.mark.parametrize("explorer", [widgets.MotifExplorer, widgets.MutationExplorer])
def test_the_wrong_model_or_rows_are_refused(family, explorer):
    for rbm, V, letters, message in [
        (RBM(3), family.V, LETTERS, "visible="),
        (family.rbm, family.V, "ACGT", "visible="),
        (RBM(3, visible=units.Categorical(5)), family.V, LETTERS, "Fit the RBM"),
        (family.rbm, family.V[:, :10], LETTERS, "as long as"),
        (family.rbm, family.V[0], LETTERS, "one-hot rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            explorer(rbm, V, letters)


def test_a_logo_stacks_letters_by_height():
    _, ax = plots.figure()
    plots.logo(ax, [[2, 1, 0], [0, -1, 0]], "AC-")
    boxes = [path.get_extents() for path in ax.collections[0].get_paths()]
    corners = [(box.x0 + 0.45, box.y0, box.height / 0.95) for box in boxes]
    assert np.allclose(corners, [(0, 0, 1), (0, 1, 2), (1, -1, 1)])
    with pytest.raises(ValueError, match="3 finite numbers"):
        plots.logo(ax, [1, 2], "AC-")


def test_an_unfinished_function_is_explained():
    recall = widgets.RecallExplorer([[1, -1, 1, 1]], lambda *_: ..., {"counting": np.exp})
    assert "sweep must return" in recall.error
    flow = widgets.FlowExplorer(np.eye(2), {1: np.negative}, lambda *_: ...)
    assert "langevin must return" in flow.error
    with pytest.raises(ValueError, match="−1 and"):
        widgets.RecallExplorer([[0, 1, 1, 0]], lambda *_: ..., {"counting": np.exp})
