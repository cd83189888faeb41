"""Build 3: a stack of RBMs, with back-propagation through either inference."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from ...datasets import Dataset
from .comparing import Arrays, close, compare_probabilities, compare_slopes, finite_differences
from .loop import GOAL, Classifier
from .stages import Staged
from .starting import require_small
from .trial import Trial, shown

INFERENCES = ("conventional", "gaussian")
DOUBT = {"conventional": 0.0, "gaussian": np.pi / 8}  # the weight of ρ² under the square root


def as_layers(weights: Arrays) -> list[tuple[np.ndarray, np.ndarray]]:
    """From the flat list [W1, c1, W2, c2, ...] to the student's list of pairs."""
    return list(zip(weights[::2], weights[1::2], strict=True))


def names(n_layers: int) -> tuple[str, ...]:
    return tuple(f"{letter} of layers[{depth}]" for depth in range(n_layers) for letter in "Wc")


def way_up(
    p: np.ndarray, W: np.ndarray, c: np.ndarray, doubt: float = 0, power: int = 2
) -> np.ndarray:
    return expit((p @ W + c) / np.sqrt(1 + doubt * (p * (1 - p)) @ W**power))


def probabilities(X: np.ndarray, weights: Arrays, doubt: float, power: int = 2) -> np.ndarray:
    *hidden, (top_W, top_c) = as_layers(weights)
    for W, c in hidden:
        X = way_up(X, W, c, doubt, power)
    return softmax(X @ top_W + top_c, axis=1)


def _read_layers(trial: Trial, result: Any, like: Arrays, prefix: str = "") -> Arrays:
    """The student's list of pairs as a flat list, which must have the shapes of `like`."""
    n_layers = len(like) // 2
    pairs = trial.parts(result, *(f"a pair for layers[{depth}]" for depth in range(n_layers)))
    flat = [array for pair in pairs for array in trial.parts(pair, f"{prefix}W", f"{prefix}c")]
    shapes = {prefix + name: a.shape for name, a in zip(names(n_layers), like, strict=True)}
    return trial.arrays(flat, shapes)


def _weights(trial: Trial, *widths: int) -> Arrays:
    shapes = [shape for below, above in pairwise(widths) for shape in [(below, above), (above,)]]
    return [trial.decimals(*shape, low=-2.5, high=2.5) for shape in shapes]


def _pretrained(trial: Trial, sizes: list[int]) -> tuple[np.ndarray, list[Any], Arrays]:
    """Lend the student a `pretrain` that keeps a record: X, each call's V, W and c, and layers."""
    X, calls = trial.decimals(2, 3, low=0.1, high=0.9), []

    def pretrain(V: np.ndarray, n_hidden: int) -> Arrays:
        W, c = _weights(trial, np.shape(V)[1], n_hidden)
        calls.append((np.array(V), W.copy(), c.copy()))
        return [W, trial.decimals(len(W)), c]

    result = trial.call(
        dict(X=X, sizes=sizes, n_classes=10, pretrain=pretrain, rng=trial.new_seed())
    )
    if [len(c) for _, _, c in calls] != sizes:
        raise trial.failure(
            f"it asked pretrain for RBMs of {[len(c) for _, _, c in calls]} hidden units.",
            "Train one RBM for each of the sizes, from the bottom up, and none for the classes.",
        )
    for (_, below, _), (V, _, _) in pairwise(calls):
        if V.shape[1] != below.shape[1]:
            raise trial.failure(
                f"it gave pretrain {V.shape[1]} columns, after {below.shape[1]} hidden units.",
                "Each RBM's data are the hidden probabilities of the RBM below it.",
            )
    return X, calls, _read_layers(trial, result, _weights(trial, 3, *sizes, 10))


def _start_is_greedy(trial: Trial) -> None:
    for sizes in ([2], [4, 2], [3, 3, 3]):
        below, calls, _ = _pretrained(trial, sizes)
        for depth, (V, W, c) in enumerate(calls):
            if V.shape != below.shape or not close(V, below):
                raise trial.failure(
                    f"it trained the RBM of layers[{depth}] on {shown(V)}",
                    f"but the layer below gives {shown(below)}",
                    "The first RBM sees X, and each later one the probabilities of B.7.",
                )
            below = way_up(below, W, c)


def _start_keeps_weights(trial: Trial) -> None:
    _, calls, weights = _pretrained(trial, [3, 3])
    for depth, ((_, W, c), layer) in enumerate(zip(calls, as_layers(weights)[:-1], strict=True)):
        if not (close(layer[0], W) and close(layer[1], c)):
            raise trial.failure(
                f"layers[{depth}] was {shown(layer)}",
                f"but its RBM has W = {shown(W)} and c = {shown(c)}.",
                "Keep each RBM's weights and hidden biases. Its visible biases are not needed.",
            )


def _start_has_small_top(trial: Trial) -> None:
    _, _, weights = _pretrained(trial, [50])
    require_small(trial, "the top layer's W", weights[-2])


def _cases(trial: Trial) -> Iterator[tuple[np.ndarray, Arrays]]:
    for n_rows, widths in [(1, (1, 1, 2)), (1, (2, 3, 2)), (2, (3, 4, 2, 3)), (4, (3, 3, 3, 3, 3))]:
        yield trial.decimals(n_rows, widths[0], low=0.2, high=0.8), _weights(trial, *widths)


def _probabilities_agree(trial: Trial, inference: str) -> None:
    for X, weights in _cases(trial):
        mistakes = {
            f'That is the "{other}" inference.': probabilities(X, weights, DOUBT[other])
            for other in INFERENCES
        }
        mistakes["The factor π/8 is missing."] = probabilities(X, weights, 1)
        with np.errstate(invalid="ignore"):  # without the square, ρ² can be negative
            unsquared = probabilities(X, weights, DOUBT["gaussian"], power=1)
        mistakes["A weight scales a variance by its square: ρ² needs W**2."] = unsquared
        result = trial.call(dict(X=X, layers=as_layers(weights), inference=inference))
        compare_probabilities(trial, result, probabilities(X, weights, DOUBT[inference]), mistakes)


def _probabilities_stay_finite(trial: Trial) -> None:
    X, (W, c, top_W, top_c) = np.array([[0.0], [1.0]]), _weights(trial, 1, 1, 2)
    weights = [W + 5, c, top_W + 9000, top_c]
    for inference in INFERENCES:
        result = trial.call(dict(X=X, layers=as_layers(weights), inference=inference))
        compare_probabilities(trial, result, probabilities(X, weights, DOUBT[inference]), {})


def _mean_log_P(X: np.ndarray, y: np.ndarray, doubt: float, weights: Arrays) -> float:
    return float(np.log(probabilities(X, weights, doubt)[range(len(y)), y]).mean())


def _advice_from_the_top(n_layers: int, inference: str) -> list[str]:
    """For each layer's c and then its W, given that all that comes before it is right."""
    top = [
        "At the top, the slope for c is the surprise, [j = y] − P_j.",
        "The slope for c is right. Multiply each row's surprise by the layer below.",
    ]
    if inference == "conventional":
        for_c = "The layers above are right. Come down through their W, and multiply by q(1 − q)."
        for_W = "The slope for c is right. Multiply each row's share of it by the layer below."
        return top + [for_c, for_W] * (n_layers - 1)
    for_highest_c = "The top is right. Come down through its W, then q(1 − q), and then γ."
    for_c = "The layers above are right. This layer reaches them by two paths: μ, and also ρ²."
    for_W = "The slope for c is right. A weight reaches its unit by two paths: μ, and also ρ²."
    return [*top, for_highest_c, for_W] + [for_c, for_W] * (n_layers - 2)


def _gradient_agrees(trial: Trial, inference: str) -> None:
    for X, weights in _cases(trial):
        y = trial.rng.integers(len(weights[-1]), size=len(X))
        result = trial.call(dict(X=X, y=y, layers=as_layers(weights), inference=inference))
        got = _read_layers(trial, result, weights, prefix="the slope for ")
        slopes = finite_differences(partial(_mean_log_P, X, y, DOUBT[inference]), weights)
        n_layers = len(weights) // 2
        expected = dict(zip(names(n_layers)[::-1], slopes[::-1], strict=True))
        compare_slopes(
            trial, got[::-1], expected, len(X), _advice_from_the_top(n_layers, inference)
        )


def _classifier(inference: str) -> Classifier:
    def start(data: Dataset, n_hidden: int, rng: np.random.Generator) -> Arrays:
        n_inputs, n_classes = data.X_train.shape[1], data.y_train.max() + 1
        W, top_W = (
            rng.normal(0, 0.1, (n_inputs, n_hidden)),
            rng.normal(0, 0.1, (n_hidden, n_classes)),
        )
        return [W, np.zeros(n_hidden), top_W, np.zeros(n_classes)]

    return Classifier(
        names(2),
        start,
        probabilities=partial(probabilities, doubt=DOUBT[inference]),
        arguments=lambda weights: {"layers": as_layers(weights), "inference": inference},
        read=_read_layers,
    )


def _heeds_inference(trial: Trial) -> None:
    _classifier("conventional").steps_uphill(trial)
    _classifier("conventional").validates(trial)


def _reads_digits(trial: Trial) -> str:
    return ", ".join(_classifier(name).read_digits(trial, name, 40, 1.0) for name in INFERENCES)


def _for_both(stage: Any, claim: str) -> dict[str, Any]:
    return {f'{claim}, for "{name}"': partial(stage, inference=name) for name in INFERENCES}


EXERCISES = {
    "start_stack": Staged(
        {
            "each RBM trains on the layer below it": _start_is_greedy,
            "each hidden layer starts from its RBM": _start_keeps_weights,
            "the top layer starts small": _start_has_small_top,
        }
    ),
    "stack_probabilities": Staged(
        _for_both(_probabilities_agree, "it agrees with the equations")
        | {"its softmax does not overflow": _probabilities_stay_finite}
    ),
    "stack_gradient": Staged(_for_both(_gradient_agrees, "it agrees with finite differences")),
    "train_stack": Staged(
        _classifier("gaussian").stages()
        | {
            "it trains by either inference": _heeds_inference,
            f"it reads {GOAL:.0%} of the test digits": _reads_digits,
        }
    ),
}
