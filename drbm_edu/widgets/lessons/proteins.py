"""Lesson 12: an RBM learns a family of sequences, shows its motifs, and scores mutations."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from ... import RBM, plots, units
from ..engine import SEED, Explorer, LiveExplorer, Panel, Row, Run, Setting, Value

N_LETTERS_SHOWN = 24
RARE = 0.02  # a letter with a smaller share of its column has too few rows to fix its weights


class FamilyExplorer(LiveExplorer):
    """Train a copy of `rbm` on one-hot rows. `accuracy(model, validation)` judges each epoch."""

    alt = "The strongest hidden unit's motif, and the share of hidden letters guessed right."
    offered = (
        Setting("n_hidden", "hidden units", 100, [2, 10, 30, 100, 200]),
        Setting("weight_decay", "weight decay", 0.001, [0, 0.001, 0.01, 0.1]),
        SEED,
    )

    def __init__(
        self,
        rbm: RBM,
        train: np.ndarray,
        validation: np.ndarray,
        letters: str,
        accuracy: Callable[[RBM, np.ndarray], ArrayLike],
        **settings: Value,
    ) -> None:
        self._rbm, self._letters, self._accuracy = rbm, letters, accuracy
        self._train, self._validation = train, validation
        self._frequency = _frequency(rbm, train, letters)
        commonest = self._frequency.argmax(axis=1)
        shares = _frequency(rbm, validation, letters)
        self._baseline = 100 * shares[np.arange(len(shares)), commonest].mean()
        super().__init__(settings=settings, panels=(1.7, 1), head_start=5, compare=True)

    def start(self) -> Run:
        chosen = self.chosen
        self.model = clone(self._rbm).set_params(random_state=chosen.pop("seed"), **chosen)
        self._right: list[float] = []
        return self._judged(self.model.fit_steps(self._train))

    def _judged(self, steps: Run) -> Run:
        for progress in steps:
            if len(self.model.history_) > len(self._right):
                share = np.asarray(self._accuracy(self.model, self._validation)).mean()
                self._right.append(100 * float(share))
            yield progress

    def rows(self) -> list[Row]:
        result = {"right (%)": self._right[-1]} if self._right else {}
        return [Row(history=list(self._right), epochs=len(self._right), result=result)]

    def draw(self, motif: Panel, curve: Panel) -> str:
        strongest = _motifs(self.model.W_, self._frequency)[0]
        _draw_motif(motif, _largest(strongest, self._frequency), self._letters)
        motif.set_title("the strongest hidden unit")
        heights = [self._baseline, self._baseline + 15]
        for row in self.compared():
            epochs = np.arange(row.epochs) + 1
            curve.plot(epochs, row.history, marker="o" if row.epochs == 1 else "", **row.look)
            heights += row.history
        curve.axhline(self._baseline, color="k", linestyle=":", label="commonest letter")
        low = 10 * ((min(heights) - 4) // 10)
        high = 10 * (max(heights) // 10 + 1)
        curve.set(xlim=(0, max(self.progress.max_epochs, 1)), ylim=(low, high))
        curve.set(xlabel="epoch", ylabel="validation: right (%)")
        curve.legend(loc="lower right", frameon=False)
        if not self._right:
            return self.where()
        against = f"against {self._baseline:.1f}% for the commonest letter"
        return f"{self.where()} {self._right[-1]:.1f}% right, {against}."


class MotifExplorer(Explorer):
    """Browse a fitted RBM's hidden units, strongest first, with their inputs on the rows of `V`."""

    alt = "A hidden unit's largest weights as letters, and its input across the family."
    offered = (Setting("rank", "unit, by rank", 1),)

    def __init__(self, rbm: RBM, V: np.ndarray, letters: str, **settings: Value) -> None:
        self._V, self._letters = V, letters
        self._frequency = _frequency(rbm, V, letters)
        self._weights = _motifs(_weights(rbm, V), self._frequency)
        super().__init__(settings=settings, panels=(2.6, 1), ranges={"rank": (1, len(rbm.c_))})

    def draw(self, motif: Panel, spread: Panel) -> str:
        weights = self._weights[self.chosen["rank"] - 1]
        shown = _largest(weights, self._frequency)
        _draw_motif(motif, shown, self._letters)
        counts, edges = np.histogram(self._V @ weights.ravel(), bins=30)
        spread.bars((edges[1:] + edges[:-1]) / 2, counts, width=edges[1] - edges[0])
        spread.set(xlabel="input α, less its mean", ylabel="sequences")
        names = []
        for index in np.argsort(-shown, axis=None)[:3]:
            position, letter = divmod(index, len(self._letters))
            if shown[position, letter] > 0:
                names.append(f"{self._letters[letter].replace('-', 'a gap')} at {position}")
        if not names:
            return "No common letter raises this unit much."
        return f"This unit is raised most by {', '.join(names)}."


class MutationExplorer(Explorer):
    """Score every change of one letter in a sequence. `V` gives the columns' frequencies."""

    alt = "The score of every single mutation, and the letters expected at one hidden position."
    offered = (
        Setting("position", "position", 0),
        Setting("letter", "change it to", None),
        Setting("sequence", "sequence", None),
    )

    def __init__(self, rbm: RBM, V: np.ndarray, letters: str, **settings: Value) -> None:
        self._letters = letters
        self._frequency = _frequency(rbm, V, letters)
        self._W = _weights(rbm, V).reshape(*self._frequency.shape, -1)  # position, letter, unit
        self._b = rbm.b_.reshape(self._frequency.shape)
        self._c, self._A = rbm.c_, rbm.unit_.log_partition
        commonest = "".join(letters[index] for index in self._frequency.argmax(axis=1))
        self._first_sequence = settings.get("sequence", commonest)
        super().__init__(
            settings=settings,
            panels=(1.35, 1),
            ranges={"position": (0, len(self._W) - 1), "letter": [*letters], "sequence": commonest},
            buttons={"Keep the change": self._keep_change, "Start again": self._start_again},
        )
        self.controls["sequence"].layout.grid_column = "1 / -1"

    def changed(self) -> None:
        self._sequence = "".join(self.chosen["sequence"].upper().split())
        if unknown := [letter for letter in self._sequence if letter not in self._letters]:
            raise ValueError(f"{unknown[0]!r} is not one of the letters {self._letters}.")
        if len(self._sequence) != len(self._W):
            lengths = f"{len(self._sequence)} letters, and needs {len(self._W)}"
            raise ValueError(f"The sequence has {lengths}. Write - for a gap.")
        self._own = np.arange(len(self._W)), [self._letters.index(a) for a in self._sequence]
        alpha = self._W[self._own].sum(axis=0) + self._c
        without_each = alpha - self._W[self._own]
        minus_F = self._b + self._A(without_each[:, None] + self._W).sum(axis=2)
        self._scores = minus_F - minus_F[self._own][:, None]

    def _keep_change(self) -> None:
        if not self.error:
            place, old = self.chosen["position"], self._sequence
            self.set(sequence=old[:place] + self.chosen["letter"] + old[place + 1 :])

    def _start_again(self) -> None:
        self.set(sequence=self._first_sequence)

    def draw(self, table: Panel, bars: Panel) -> str:
        place = self.chosen["position"]
        letter = self._letters.index(self.chosen["letter"])
        ticks, scores = np.arange(len(self._letters)), self._scores[place]
        table.imshow(self._scores.T, cmap="RdBu_r", vmin=-10, vmax=10, aspect="auto")
        table.plot(*self._own, ".", color=plots.BLACK, markersize=4)
        table.plot([place], [letter], "s", color=plots.ORANGE, fillstyle="none", mew=2, ms=10)
        table.set(xlabel="position", title="score: blue to −10, red to +10")
        table.locator_params(axis="x", integer=True)
        table.set_yticks(ticks, list(self._letters), fontsize=8, family="monospace")
        chances = units.Categorical(len(ticks)).mean(scores)
        bars.bars(ticks - 0.2, self._frequency[place], 0, 0.4, facecolor=plots.GREY, label="column")
        bars.bars(ticks + 0.2, chances, 0, 0.4, facecolor=plots.GREEN, label="RBM")
        bars.set(xlabel="letter", ylabel="probability", ylim=(0, 1.2), yticks=[0, 0.5, 1])
        bars.set_title("if this position were hidden")
        bars.set_xticks(ticks, list(self._letters), family="monospace")
        bars.legend(loc="upper center", ncols=2, frameon=False, borderpad=0)
        change = f"{self._sequence[place]} → {self._letters[letter]} at position {place}"
        return f"{change}: score {scores[letter]:+.1f}."


def _frequency(rbm: RBM, V: np.ndarray, letters: str) -> np.ndarray:
    """The share of each letter at each position."""
    if getattr(rbm, "visible", None) != (kind := units.Categorical(len(letters))):
        raise ValueError(f"With these letters, this needs an RBM with visible=units.{kind}.")
    if np.ndim(V) != 2 or not len(V) or np.shape(V)[1] % len(letters):
        raise ValueError(f"This needs one-hot rows, with {len(letters)} columns to a position.")
    return np.mean(V, axis=0).reshape(-1, len(letters))


def _weights(rbm: RBM, V: np.ndarray) -> np.ndarray:
    if getattr(rbm, "n_features_in_", None) != np.shape(V)[1]:
        raise ValueError("Fit the RBM first, on sequences as long as these.")
    return rbm.W_


def _motifs(W: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """Each unit's weights by position and letter, the strongest unit first."""
    weights = W.T.reshape(-1, *frequency.shape)
    # One letter is always on, so what all of a position's letters share is only a bias.
    weights = weights - (weights * frequency).sum(axis=2, keepdims=True)
    strength = (weights**2 * frequency).sum(axis=(1, 2))
    return weights[np.argsort(-strength)]


def _largest(weights: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """Only the largest weights, and none of a rare letter or of one that is always there."""
    varying = np.where((frequency >= RARE) & (frequency < 1), weights, 0)
    least = np.sort(abs(varying), axis=None)[-N_LETTERS_SHOWN:][0]
    return np.where(abs(varying) >= least, varying, 0)


def _draw_motif(ax: Panel, weights: np.ndarray, letters: str) -> None:
    plots.logo(ax, weights, letters)
    reach = np.ceil(max(1, *map(abs, ax.get_ylim())))
    ax.axhline(0, color="k", linewidth=0.8)
    ax.set(ylabel="weight", ylim=(-reach, reach))
