"""Running a notebook in a fresh kernel of this very Python."""

from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode


def run(notebook: NotebookNode, folder: Path, **options: Any) -> None:
    """The options are those of `NotebookClient`."""
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
    # With no folders to search, "python3" is this very Python, which has the course.
    kernels = KernelSpecManager(kernel_dirs=[])
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    quiet = ["--IPKernelApp.log_level=ERROR"]
    client = NotebookClient(
        notebook, km=manager, coalesce_streams=True, extra_arguments=quiet, **options
    )
    client.execute(cwd=str(folder), cleanup_kc=True)


def last_run(notebook: NotebookNode) -> int:
    return max(index for index, cell in enumerate(notebook.cells) if "execution" in cell.metadata)


def error_in(cell: NotebookNode) -> NotebookNode:
    return next(output for output in cell.outputs if output.output_type == "error")
