"""The package's own rules for its imports."""

import ast
from importlib.util import resolve_name

from helpers import ROOT

# Each part may import only those that come before it.
ORDER = [
    *["_version", "_checks", "_files", "exact", "units", "formulas", "inference"],
    *["datasets", "models", "symbolic", "plots", "experiments", "exercises", "reopening"],
    *["widgets", "course", "cli"],
]
CORE = {"units", "formulas", "models"}


def imports():
    """(importing module, imported name), both as lists of parts after `drbm_edu`."""
    for path in [*(ROOT / "drbm_edu").rglob("*.py"), *(ROOT / "drbm_edu").rglob("*.pyi")]:
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level and parts[1] != "__init__":
                module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                for alias in node.names:
                    yield parts[1:], [*module.split(".")[1:], alias.name]


def test_no_subpackage_reaches_into_anothers_private_names():
    assert not [
        (importer, name)
        for importer, name in imports()
        if name[0] != importer[0]
        and (ROOT / "drbm_edu" / name[0]).is_dir()
        and any(part.startswith("_") for part in name[1:])
    ]


def test_imports_point_one_way():
    assert not [
        (importer, name)
        for importer, name in imports()
        if name[0] in ORDER and ORDER.index(name[0]) > ORDER.index(importer[0])
    ]


def test_the_core_stands_by_itself():
    used = {
        name[0]
        for importer, name in imports()
        if importer[0] in CORE and importer[1] != "table_classifier"
    }
    assert used == CORE | {"_checks", "_files", "exact", "inference"}


def test_the_formulas_stand_on_the_units_alone():
    used = {name[0] for importer, name in imports() if importer[0] == "formulas"}
    assert used == {"exact", "formulas", "units"}
