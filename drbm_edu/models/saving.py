"""The model file: an .npz archive of arrays with one JSON header, and no pickle."""

import dataclasses
import json
import zlib
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from sklearn.base import BaseEstimator

from .. import models, units
from .._files import write_atomically
from .migration import migrate

FORMAT = "drbm_edu model"
VERSION = 2
# What reading a file raises if it is cut short, damaged or of another kind.
DAMAGE = (
    AttributeError,
    BadZipFile,
    EOFError,
    LookupError,
    NotImplementedError,
    OSError,
    TypeError,
    ValueError,
    zlib.error,
)


def save_model(model: BaseEstimator, path: str | PathLike[str]) -> None:
    arrays: dict[str, Any] = {}
    header = json.dumps({"format": FORMAT, "version": VERSION, "model": _encode(model, arrays)})
    with write_atomically(Path(path)) as file:
        np.savez(file, header=np.array(header), **arrays)


def load_model(path: str | PathLike[str]) -> Any:
    """Read a model that its `save` method wrote."""
    for name in dir(models):  # each is imported on first use, and the file may ask for any
        getattr(models, name)
    with open(Path(path).expanduser(), "rb") as file:
        try:
            archive = np.load(file, allow_pickle=False)
            header = json.loads(str(archive["header"]))
            if header["format"] != FORMAT:
                raise ValueError("another format")
            if header["version"] <= VERSION:
                return _decode(header["model"], archive)
        except DAMAGE as error:
            raise ValueError(
                f"{path} is cut short, damaged or not a drbm_edu model. Copy it again, or write a "
                "new one with model.save(path)."
            ) from error
    raise ValueError(
        f"{path} has format version {header['version']}, and this drbm_edu reads up to {VERSION}. "
        "Upgrade drbm_edu to open it."
    )


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """Turn a value into JSON, and move its arrays into `arrays`."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": _encode(value.tolist(), arrays)}
    if isinstance(value, np.ndarray):
        key = f"array_{len(arrays)}"
        arrays[key] = value
        return {"array": key}
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, tuple | range):
        return {"tuple": _encode(list(value), arrays)}
    if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
        return {"pairs": _encode(list(value.items()), arrays)}  # JSON would turn the keys to text
    if isinstance(value, dict):
        return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, units.Unit):
        if type(value) not in _ours(units.Unit).values() or not dataclasses.is_dataclass(value):
            raise ValueError(
                f"{type(value).__name__} is code of your own, and a model file holds no code. To "
                "save the model, make the unit with symbolic.derive_unit or units.States."
            )
        settings = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
        return {"unit": type(value).__name__, "settings": _encode(settings, arrays)}
    if hasattr(value, "get_params"):
        _check_is_ours(type(value))
        fitted = {name: item for name, item in vars(value).items() if name.endswith("_")}
        return {
            "model": type(value).__name__,
            "settings": _encode(value.get_params(deep=False), arrays),
            "fitted": _encode(fitted, arrays),
        }
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, arrays: Any) -> Any:
    match value:
        case list():
            return [_decode(item, arrays) for item in value]
        case {"array": key}:
            return arrays[key]
        case {"objects": items}:
            return np.array(items, dtype=object)
        case {"tuple": items}:
            return tuple(_decode(items, arrays))
        case {"pairs": items}:
            return dict(_decode(items, arrays))
        case {"dict": items}:
            return {key: _decode(item, arrays) for key, item in items.items()}
        case {"unit": name, "settings": settings}:
            return _ours(units.Unit)[name](**_decode(settings, arrays))
        case {"model": name, "settings": settings, "fitted": fitted}:
            model = _ours(BaseEstimator)[name](**_decode(settings, arrays))
            vars(model).update(_decode(fitted, arrays))
            migrate(model)
            return model
    return value


def _check_is_ours(kind: type) -> None:
    ours = _ours(BaseEstimator).values()
    if kind in ours:
        return
    parents = [parent.__name__ for parent in kind.__mro__ if parent in ours]
    if not parents:
        raise ValueError(f"{kind.__name__} is not a drbm_edu model, so cannot be saved.")
    raise ValueError(
        f"{kind.__name__} is code of your own, and a model file holds no code: it would load as a "
        f"plain {parents[0]}, which may predict otherwise. Keep your class in a module, and save "
        "the model with joblib.dump."
    )


def _ours(base: type[object]) -> dict[str, type]:
    """This package's subclasses of `base` by name: the only classes that a file can ask for."""
    found = {base.__name__: base} if base.__module__.startswith("drbm_edu.") else {}
    for subclass in base.__subclasses__():
        found |= _ours(subclass)
    return found
