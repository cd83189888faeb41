"""Telling whether a saved row is still that of this model and this data."""

import inspect
import sys
from functools import partial
from types import FunctionType
from typing import Any
from uuid import uuid4

import joblib
import numpy as np
from scipy import sparse

from ..models import DBN, DRBM
from ..units import Unit

# Settings that version 1.1 lacked. At these values they are left out, so that its rows still match.
NEWER_SETTINGS: dict[str, dict[str, Any]] = {
    "DRBM": {"class_weight": None, "persistent": False, "sparsity": None, "centre": False},
    "DBN": {"class_weight": None, "unit": "bernoulli"},
    "TableClassifier": {"class_weight": None},
}


def fingerprint(value: Any) -> str:
    """A short text that is the same in a new process. Saved rows hold it, so it must not drift."""
    return joblib.hash(repr(_describe(value)))[:16]


def _is_users(code: FunctionType) -> bool:
    package = str(code.__module__).partition(".")[0]
    file = getattr(sys.modules.get(code.__module__), "__file__", None) or ""
    is_installed = "site-packages" in file or "dist-packages" in file
    is_library = is_installed or package in {"drbm_edu", *sys.stdlib_module_names}
    return package == "__main__" or not is_library


def _describe(value: Any) -> Any:
    match value:
        case None | str() | int() | float():
            return value
        case list() | tuple():
            return [_describe(item) for item in value]
        case dict():
            return [(str(key), _describe(item)) for key, item in value.items()]
        case Unit() if type(value).__module__ == "drbm_edu.units.built_in":
            return repr(value)
        case Unit():
            # By what it does, since a student may mend a unit and keep its name.
            alpha = value.cap(value.start + np.linspace(-9.7, 10.3, 21))
            measures = [*value.log_partition(alpha), *value.mean(alpha), value.steepness]
            return _describe(type(value)), [f"{x:.6g}" for x in (*measures, *value.domain)]
        case type():
            # A class that was typed into a notebook has no version but its text.
            typed = [vars(cls) for cls in value.__mro__ if cls.__module__ == "__main__"]
            members = [item for body in typed for name, item in body.items() if name[:2] != "__"]
            return value.__qualname__, _describe(list(filter(inspect.isfunction, members)))
        case FunctionType():
            return _text(value) if _is_users(value) else value.__qualname__
        case partial():
            return _describe([value.func, value.args, value.keywords])
        case _ if hasattr(value, "get_params"):
            newer = NEWER_SETTINGS.get(type(value).__name__, {}).items()
            settings = dict(p for p in value.get_params(deep=False).items() if p not in newer)
            if type(value) is DRBM and value.centre is None and value.learning_rate != "auto":
                del settings["centre"]  # which then means False
            if type(value) is DBN and "unit" not in settings:  # "auto" is the rate that it had then
                rates = {"learning_rate": 0.2, "pretrain_learning_rate": 0.1}
                settings |= {name: rate for name, rate in rates.items() if settings[name] == "auto"}
            return _describe([type(value), settings])
        case _ if sparse.issparse(value):
            rows = value.tocsr().sorted_indices()
            return _describe([rows.shape, rows.data, rows.indices, rows.indptr])
    return joblib.hash(value)


def _text(function: FunctionType) -> Any:
    """The source of a function and of the user's helpers that it names, with their constants."""
    functions, parts = [inspect.unwrap(function)], []
    for each in functions:
        try:
            parts += [inspect.getsource(each), each.__defaults__]
        except OSError:  # typed at a bare prompt: nothing is known, so no saved row may match
            return uuid4().hex
        names = inspect.getclosurevars(each)
        for used in (*names.nonlocals.values(), *names.globals.values()):
            if isinstance(used, int | float | str | np.ndarray):
                parts.append(used)
            elif inspect.isfunction(used) and _is_users(used) and used not in functions:
                functions.append(used)
    return _describe(parts)
