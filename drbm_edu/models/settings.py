"""What each setting may be. A setting has one meaning, and so one check, in every model."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial

import numpy as np

from .._checks import check_choice, check_count, check_flag, check_number
from ..inference import NAMES as INFERENCES
from ..units import Bernoulli, Unit, get


def check_widths(name: str, widths: object) -> None:
    if not isinstance(widths, Sequence | np.ndarray) or not len(widths):
        raise ValueError(f"{name} must list each layer's width, as in (200, 100), not {widths!r}.")
    for width in widths:
        check_count(f"Each width in {name}", width)


check_epochs = partial(check_count, least=0)
check_rate = partial(check_number, zero=False)
check_share = partial(check_number, below=1)
check_inference = partial(check_choice, choices=INFERENCES)

CHECKS: dict[str, Callable[[str, object], None]] = {
    "batch_size": check_count,
    "centre": check_flag,
    "decay": check_flag,
    "dropout": check_share,
    "finetune_inference": check_inference,
    "generative_weight": check_number,
    "hidden_layers": check_widths,
    "inference": check_inference,
    "jumps": check_flag,
    "k": check_count,
    "learning_rate": check_rate,
    "max_epochs": check_epochs,
    "max_stalls": check_count,
    "momentum": check_share,
    "n_hidden": check_count,
    "n_iterations": check_count,
    "output": partial(check_choice, choices=["softmax", "sigmoid"]),
    "patience": check_count,
    "persistent": check_flag,
    "predict_inference": check_inference,
    "pretrain_epochs": check_epochs,
    "pretrain_inference": check_inference,
    "pretrain_learning_rate": check_rate,
    "sparsity": partial(check_number, below=1, zero=False),
    "warm_up_epochs": check_epochs,
    "weight_decay": check_number,
}


def check_settings(model: object, kind: type) -> None:
    """Check the settings of `kind`, our class: a user's subclass may have others of its own."""
    for field in fields(kind):
        name = field.name
        value = getattr(model, name)
        may_be_none = field.default is None or name in ("patience", "decay")
        may_be_auto = is_auto(field.default) or name == "pretrain_learning_rate"
        is_left_to_us = (value is None and may_be_none) or (is_auto(value) and may_be_auto)
        if name in CHECKS and not is_left_to_us:
            CHECKS[name](name, value)


def check_sparsity(sparsity: float | None, unit: Unit | str) -> None:
    if sparsity and get(unit) != Bernoulli():
        raise ValueError(
            "sparsity is the share of units that are on, which needs Bernoulli units, not "
            f"{get(unit)}."
        )


def is_auto(setting: object) -> bool:
    return isinstance(setting, str) and setting == "auto"


def is_on(switch: bool | None, otherwise: bool) -> bool:
    """A switch's value, where None leaves the choice to us."""
    return bool(otherwise if switch is None else switch)
