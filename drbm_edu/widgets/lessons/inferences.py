"""Lesson 08: the two inferences on one unit, on missing pixels, and in training."""

from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from scipy.special import expit

from ... import DBN, exact, inference, plots
from ...plots import BLACK, BLUE, GREEN, GREY, RED
from ..engine import SEED, Explorer, Row, Run, Setting, Trainer, ceiling, draw_runs, load

COLOURS = {"conventional": RED, "gaussian": GREEN}
PERCENTS = list(range(0, 101, 10))
KEY = [Line2D([], [], color=BLACK, linestyle=style) for style in ("--", "-")]
STAGES = {
    "every stage": "inference",
    "pre-training": "pretrain_inference",
    "fine-tuning": "finetune_inference",
    "prediction": "predict_inference",
}
OWN = "width and depth"
ARCHITECTURES = ["800-800", "1200-1200", "500-500-2000", "500-1000-2000", "500-500-1000-2000"]
LOSSES = {"softmax": "training cross-entropy", "sigmoid": "training squared error"}


class SigmoidExplorer(Explorer):
    """One unit with a few binary inputs, under all four inferences."""

    _alt = "The distribution of S with its Gaussian and the sigmoid, and the four answers."
    _offered = (
        Setting("n_inputs", "inputs", 10, (1, 14)),
        Setting("p", "p of each", 0.5, (0, 1, 0.05)),
        Setting("scale", "weight size", 2, (0, 4, 0.25)),
        Setting("extra", "extra on W₀", 0, (0, 20, 1.0)),
        Setting("mean", "mean μ", 2, (-6, 6, 0.25)),
        Setting("n_samples", "samples", 100, [1, 10, 100, 1000, 10000]),
    )

    def __init__(self, **settings: float) -> None:
        super().__init__(self._controls(settings), {}, (1.5, 1))

    def _draw(self, spread: Any, bars: Any) -> str:
        n_inputs, p, scale, extra, mean, n_samples = self._values().values()
        W = scale * (np.linspace(1.3, 0.7, n_inputs) * (-1) ** np.arange(n_inputs))[:, None]
        W[0] += extra
        on = np.full((1, n_inputs), p)
        b = mean - (on @ W)[0]
        states = exact.configurations(n_inputs)
        rho = inference.mean_and_variance(on, W, b)[1].item() ** 0.5
        S, chances = (states @ W + b)[:, 0], np.where(states, on, 1 - on).prod(axis=1)
        farthest = np.quantile(np.abs(S), 0.999, weights=chances, method="inverted_cdf")
        reach = max(15, ceiling(farthest + 2))
        mass, edges = np.histogram(S, np.linspace(-reach, reach, 16), weights=chances)
        grid, width = np.linspace(-reach, reach, 200), edges[1] - edges[0]
        spread.bars(edges[1:] - width / 2, mass, 0, width, facecolor="#bbb", label="P(S), in bins")
        if rho > 0:
            bell = np.exp(-(((grid - mean) / rho) ** 2) / 2) / (rho * np.sqrt(2 * np.pi))
            spread.plot(grid, width * bell, color=GREEN, label="its Gaussian")
        spread.plot(grid, expit(grid), color=BLACK, label="σ(S)")
        spread.plot(mean, expit(mean), "o", color=RED, label="σ(μ)")
        spread.set(xlabel="input S", ylabel="probability", xlim=(-reach, reach), ylim=(0, 1.05))
        spread.legend(loc="upper left")
        answers = {
            "exact": inference.exact(on, W, b).item(),
            "conventional": inference.conventional(on, W, b).item(),
            "Gaussian": inference.gaussian(on, W, b).item(),
            "sampled": inference.sampled(on, W, b, n_samples, 1).item(),
        }
        lengths = list(answers.values())
        bars.bars(range(4), lengths, across=True, facecolor=[GREY, RED, GREEN, BLUE])
        bars.labels(1.14, range(4), [f"{length:.3f}" for length in lengths])
        bars.plot([answers["exact"]] * 2, [-0.5, 3.5], ":", color=BLACK, linewidth=1)
        bars.set_yticks(range(4), answers)
        bars.set(xlabel="P(unit is on)", xlim=(0, 1.25), xticks=[0, 0.5, 1], ylim=(3.5, -0.5))
        off = [f"{abs(length - lengths[0]):.3f}" for length in lengths]
        return f"ρ = {rho:.2f}. Conventional is off by {off[1]}, and Gaussian by {off[2]}."


class HiddenPixelsExplorer(Explorer):
    """Confidence against accuracy, as a `percent` of the validation pixels is hidden at random.

    `dbn` must have been fitted on mnist-5k, and is left as it is. A hidden pixel is replaced by
    its "average" over the training digits, or by "blank" paper.
    """

    _alt = "A digit with hidden pixels, and each inference's confidence, accuracy and loss."
    _offered = (
        Setting("percent", "hidden (%)", 70, PERCENTS),
        Setting("fill", "fill with", "average", ["average", "blank"]),
        Setting("digit", "digit", 0, (0, 99)),
    )

    def __init__(self, dbn: DBN, **settings: Any) -> None:
        is_fitted = isinstance(dbn, DBN) and getattr(dbn, "n_features_in_", None) == 784
        if not is_fitted or list(dbn.classes_) != list(range(10)):
            raise ValueError("This needs a DBN fitted on mnist-5k, with the labels 0 to 9.")
        self._dbn, self._data = deepcopy(dbn), load("mnist-5k")
        self._fills = {"average": self._data.X_train.mean(axis=0), "blank": 0}
        # One draw serves for every share, so that a hidden pixel stays hidden as the share grows.
        self._draws = 100 * np.random.default_rng(0).random(self._data.X_val.shape)
        self._scores = cache(self._score)
        super().__init__(self._controls(settings), {}, (0.9, 1.3, 1.1))

    def _damaged(self, percent: int, fill: str, rows: Any = slice(None)) -> np.ndarray:
        return np.where(self._draws[rows] < percent, self._fills[fill], self._data.X_val[rows])

    def _score(self, name: str, fill: str) -> tuple[np.ndarray, ...]:
        """The chances, accuracy, confidence and cross-entropy, with a row for each percent."""
        dbn, y = self._dbn.set_params(predict_inference=name.lower()), self._data.y_val
        log_chances = np.array([dbn.predict_log_proba(self._damaged(n, fill)) for n in PERCENTS])
        chances, loss = np.exp(log_chances), -log_chances[:, np.arange(len(y)), y].mean(axis=1)
        right = 100 * (chances.argmax(axis=2) == y).mean(axis=1)
        return chances, right, 100 * chances.max(axis=2).mean(axis=1), loss

    def _draw(self, picture: Any, shares: Any, losses: Any) -> str:
        percent, fill, digit = self._values().values()
        at, truth, verdicts, summaries = PERCENTS.index(percent), self._data.y_val[digit], [], []
        for name, colour in [("conventional", RED), ("Gaussian", GREEN)]:
            chances, right, sure, loss = self._scores(name, fill)
            shares.plot(PERCENTS, sure, "--", PERCENTS, right, "-", color=colour)
            losses.plot(PERCENTS, loss, color=colour, label=name)
            answer = chances[at, digit]
            verdicts.append(f"{name}: {answer.argmax()}, {answer.max():.0%} sure")
            summary = f"{sure[at]:.0f}% sure, {right[at]:.0f}% right, cross-entropy {loss[at]:.2f}"
            summaries.append(f"{name.capitalize()}: {summary}.")
        plots.images(picture, self._damaged(percent, fill, digit), f"truth: {truth}")
        picture.text(14.5, 31, "\n".join(verdicts), ha="center", va="top")
        worst = ceiling(losses.dataLim.ymax)
        for ax, name, top in [(shares, "percent", 102), (losses, "cross-entropy", worst)]:
            ax.plot([percent, percent], [0, top], ":", color=GREY)
            ax.set(xlim=(-2, 102), ylim=(0, top), xticks=[0, 50, 100])
            ax.set(xlabel="pixels hidden (%)", ylabel=name)
        shares.legend(KEY, ["confidence", "accuracy"], loc="lower left")
        losses.legend(loc="upper left")
        return " ".join(summaries)


class InferenceRace(Trainer):
    """The two inferences with all else equal. `models` holds both, by name.

    `layers` is one of paper B's architectures, such as "500-500-2000", with every width divided
    by `shrink`. By default there are `depth` layers of one `width`. `gradient` is a function to
    fine-tune with, as in `DBN.fit`. It cannot have dropout under the Gaussian inference, so with
    it neither model has any.
    """

    _alt = "Training loss and validation error of a conventional and a Gaussian DBN."
    models: dict[str, DBN]
    _offered = (
        Setting("stage", "Gaussian in", "every stage", [*STAGES]),
        Setting("output", "output", "softmax", [*LOSSES]),
        Setting("layers", "layers", OWN, [OWN, *ARCHITECTURES]),
        Setting("shrink", "divided by", 10, [4, 5, 10, 20]),
        Setting("width", "width", 50, [25, 50, 100, 200, 400]),
        Setting("depth", "depth", 2, (1, 4)),
        Setting("learning_rate", "rate", 0.2, [0.01, 0.05, 0.2, 0.5, 1, 2, 4]),
        SEED,
    )
    _panels, _head_start = (1, 1), 18

    def _start(self) -> Run:
        layers, shrink, width, depth = self._values("layers", "shrink", "width", "depth").values()
        data, is_own = load("mnist-5k"), layers == OWN
        widths = [width] * depth if is_own else [int(n) // shrink for n in layers.split("-")]
        for name, is_used in {"shrink": not is_own, "width": is_own, "depth": is_own}.items():
            self.controls[name].disabled = not is_used
        shared = self._values("learning_rate", "output") | {"random_state": self._value("seed")}
        shared |= {"pretrain_epochs": 5, "dropout": 0 if "gradient" in self.controls else "auto"}
        stage, self.models = STAGES[self._value("stage")], {}
        for name in COLOURS:
            self.models[name] = DBN(widths, **shared).set_params(**{stage: name})
        rows = data.X_train, data.y_train, data.X_val, data.y_val
        runs = [
            model.fit_steps(*rows, **self._values("gradient")) for model in self.models.values()
        ]
        return (progress for progress, _ in zip(*runs, strict=True))

    def _rows(self) -> list[Row]:
        return [Row.of(model, COLOURS[name], inference=name) for name, model in self.models.items()]

    def _draw(self, loss: Any, error: Any) -> str:
        rows, output = self._compared(), self._value("output")
        # The two outputs have different losses, which cannot share an axis.
        alike = [row for row in rows if row.settings["output"] == output]
        draw_runs(loss, alike, "loss", 25, least=0 if any(row.epochs for row in alike) else 2)
        draw_runs(error, rows, "val_error", 25, least=30)
        for ax in (loss, error):
            ax.lines[-2].set_linewidth(4.5)  # the two may coincide, so the one beneath is the wider
            ax.set_xlabel("fine-tuning epoch")
        loss.set_ylabel(LOSSES[output])
        if self._progress.phase != "fine-tuning":
            loss.labels(12.5, 0.6 * loss.get_ylim()[1], ["pre-training comes first"])
        if len(rows) == 2:  # more curves would cover it, and the table is then their key
            error.legend([*COLOURS], loc="upper right")
        return self._where() + "".join(
            f" {row.settings['inference'].capitalize()} {line['val_error']:.1%}."
            for row in rows[-2:]
            for line in row.history[-1:]
        )
