"""The API reference in plain Markdown, for a student's folder, where there is no Sphinx."""

import inspect
import multiprocessing
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

from .writing import write_new

SPHINX_BLOCK = re.compile(r"```\{eval-rst\}\n(.*?)```", re.DOTALL)
AUTOMODULE = re.compile(r"automodule:: (\S+)\n((?: +:.*\n)*)")


def write(pages: dict[Path, str]) -> None:
    for path, text in pages.items():
        write_new(path, without_sphinx(text))


def write_meanwhile(pages: dict[Path, str]) -> None:
    """Write them in another process, so that JupyterLab can start at once and stay small."""
    if pages:
        context = multiprocessing.get_context("spawn")
        context.Process(target=write, args=(pages,), name="API page", daemon=True).start()


def without_sphinx(page: str) -> str:
    """Put the signatures and docstrings in place of each block that asks Sphinx for them."""

    def written_out(block: re.Match[str]) -> str:
        modules = AUTOMODULE.findall(block[1])
        return "\n\n".join(part for name, options in modules for part in _module(name, options))

    return SPHINX_BLOCK.sub(written_out, page)


def _module(name: str, options: str) -> Iterator[str]:
    try:
        module = import_module(name)
    except ImportError as error:  # a reference page must not keep the lessons from opening
        yield f"`{name}` cannot be imported here: {error}."
        return
    yield f"### {name}"
    yield inspect.getdoc(module) or ""
    for member in _members(module, options):
        value = getattr(module, member, None)
        yield f"#### {member}"
        yield _entry(member, value) if _is_ours(value) else f"A constant in `{name}`."
        if inspect.isclass(value):
            for method_name, method in inspect.getmembers_static(value, inspect.isfunction):
                if _is_ours(method) and method.__doc__ and not method_name.startswith("_"):
                    yield _entry(f"{member}.{method_name}", method)


def _members(module: ModuleType, options: str) -> list[str]:
    asked = re.search(r":members:(.*)", options)
    if not asked:
        return []
    if listed := re.findall(r"\w+", asked[1]):
        return listed
    public = [name for name in getattr(module, "__all__", dir(module)) if not name.startswith("_")]
    return [name for name in public if _is_ours(getattr(module, name))]


def _is_ours(value: object) -> bool:
    return callable(value) and getattr(value, "__module__", "").startswith("drbm_edu")


def _entry(name: str, function: object) -> str:
    lines = f"{name}{_signature(function)}\n\n{inspect.getdoc(function) or ''}"
    return f"````text\n{lines.strip()}\n````"


def _signature(function: object) -> str:
    """The arguments and their defaults. Type annotations would bury them."""
    try:
        parameters = inspect.signature(function).parameters.values()  # type: ignore[arg-type]
    except ValueError:  # an exception that has no constructor of its own
        return ""
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return re.sub(r"<function (\S+) at \w+>", r"\1", str(inspect.Signature(bare)))
