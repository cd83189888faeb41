"""What a lesson or a command loads before it can begin. The benchmark has the times."""

import ast
import subprocess
import sys

import nbformat
from helpers import ROOT


def loaded_by(script):
    script += "\nimport sys; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr.decode()
    return set(done.stdout.decode("ascii", "replace").split())


def needs_of(lesson):
    """Its imports, and a line that looks up each explorer and exercise that it uses."""
    cells = nbformat.read(lesson, 4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Attribute(value=ast.Name("widgets")):
                yield ast.unparse(node)
            case ast.Call(func=ast.Name("check"), args=[ast.Name(name)]):
                yield f"import drbm_edu; drbm_edu.exercises.lessons.EXERCISES[{name!r}]"


def test_lessons_01_to_03_load_no_scikit_learn_or_pandas():
    lessons = sorted((ROOT / "notebooks").glob("0[123]_*.ipynb"))
    loaded = loaded_by("\n".join(line for lesson in lessons for line in needs_of(lesson)))
    assert {"drbm_edu.widgets.lessons.states", "drbm_edu.exercises.lessons.lesson_03"} <= loaded
    assert not loaded & {"sklearn", "pandas", "scipy.stats", "scipy.interpolate", "joblib"}


def test_the_commands_help_loads_no_library():
    loaded = loaded_by("from drbm_edu.cli import main\ntry: main(['--help'])\nexcept SystemExit: 0")
    assert not loaded & {"numpy", "nbformat", "jupyterlab"}


def test_one_thread_holds_for_libraries_that_are_imported_inside_it(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    loaded_by(
        "from drbm_edu import models\n"
        "with models.one_thread():\n"
        "    import scipy.linalg, threadpoolctl\n"
        "    pools = threadpoolctl.ThreadpoolController().select(user_api='blas')\n"
        "    assert {pool['num_threads'] for pool in pools.info()} <= {1}"
    )
