"""The drbm-edu command."""

import argparse
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import quote

from . import __version__, _course, datasets, experiments
from ._checks import check_choice

__all__ = ["main"]

LAB_OPTIONS = ("--help", "--no-solutions", "--copy-only", "--fresh")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = _parser()
    words, passed_on = _split_off_jupyter_options(list(sys.argv[1:] if argv is None else argv))
    arguments = parser.parse_args(words)
    arguments.passed_on = passed_on
    try:
        arguments.command(arguments)
    except (OSError, ValueError) as error:
        print(f"drbm-edu: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. Run the same command again to carry on.", file=sys.stderr)
        return 130
    return 0


def _split_off_jupyter_options(words: list[str]) -> tuple[list[str], list[str]]:
    """Keep a foreign option with the word after it, lest `--port 8899` make a folder 8899."""
    if words[:1] != ["lab"]:
        return words, []
    ours, theirs, awaits_value = [], [], False
    for word in words:
        # A near miss stays ours, to be refused: passing it on would hand out the solutions.
        if word == "-h" or get_close_matches(word.partition("=")[0], LAB_OPTIONS, cutoff=0.75):
            ours.append(word)
            awaits_value = False
        elif word.startswith("-") or awaits_value:
            theirs.append(word)
            is_flag = word.startswith("--no-") or word in ("--allow-root", "--debug", "-y")
            awaits_value = word.startswith("-") and "=" not in word and not is_flag
        else:
            ours.append(word)
    return ours, theirs


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="drbm-edu", description="A course on RBMs.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    lab = commands.add_parser(
        "lab",
        allow_abbrev=False,
        help="open the course in JupyterLab",
        epilog="Files already in DIR are never changed. Other options go to JupyterLab.",
    )
    lab.add_argument(
        "folder", nargs="?", type=Path, default="drbm-lessons", metavar="DIR",
        help="your working folder (default: %(default)s)",
    )  # fmt: skip
    lab.add_argument("--no-solutions", action="store_true", help="leave the solutions out")
    lab.add_argument("--fresh", metavar="LESSON", help="add a clean copy of one lesson, such as 04")
    lab.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    lab.set_defaults(command=_lab)

    fetch = commands.add_parser("fetch", help="download the benchmarks to DRBM_EDU_DATA")
    fetch.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(datasets.BENCHMARKS)} (default: all)"
    )
    fetch.set_defaults(command=_fetch)

    run = commands.add_parser("reproduce", help="rerun the experiments, or resume them")
    run.add_argument(
        "names", nargs="*", metavar="EXPERIMENT",
        help=f"{', '.join(experiments.NAMES)} (default: all)",
    )  # fmt: skip
    run.add_argument("--output", default="drbm-results.jsonl", help="default: %(default)s")
    run.add_argument("--quick", action="store_true", help="tiny models on mnist-5k")
    run.add_argument("--dataset", default="usps", choices=datasets.NAMES, help="for the grid")
    run.add_argument("--jobs", type=int, default=-1, help="runs at once (default: one a core)")
    run.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    run.set_defaults(command=_reproduce)
    return parser


def _lab(arguments: argparse.Namespace) -> None:
    folder, solutions = arguments.folder.expanduser().absolute(), not arguments.no_solutions
    for path in _course.lay_out(folder, solutions):
        warning = "" if solutions else " It may still hold solutions."
        print(f"Kept your {path.name}.{warning} For a clean copy, add --fresh {path.name[:2]}.")
    first = folder / _course.lessons()[0].name
    if arguments.fresh is not None:
        first = _course.refresh(folder, arguments.fresh, solutions)
        print(f"The clean copy is {first.name}.")
    print(f"The lessons are in {folder}.", flush=True)
    if arguments.copy_only:
        return
    from jupyterlab.labapp import LabApp

    # Kernels start in the lessons' folder, where a relative path would mean another place.
    os.environ["DRBM_EDU_DATA"] = str(datasets.data_folder())
    options = [
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{quote(first.name)}",
    ]
    if os.name == "posix" and os.geteuid() == 0 and "--allow-root" not in arguments.passed_on:
        options.append("--allow-root")  # as in containers, where there is no other user
    LabApp.launch_instance(options + arguments.passed_on)


def _fetch(arguments: argparse.Namespace) -> None:
    for name in arguments.names:
        check_choice("benchmark", name, datasets.BENCHMARKS)
    for name in arguments.names or datasets.BENCHMARKS:
        datasets.fetch(name)
        print(f"{name} is ready in {datasets.data_folder() / name}")


def _reproduce(arguments: argparse.Namespace) -> None:
    names = arguments.names or experiments.NAMES
    choices = {"dataset": arguments.dataset, "quick": arguments.quick}
    experiments.reproduce(
        names, arguments.output, n_jobs=arguments.jobs, scheduler=arguments.scheduler, **choices
    )
    for name in names:
        summary = experiments.summary(experiments.results(name, arguments.output, **choices))
        print(f"\n{name} (errors in %)\n{summary.to_string(index=False, na_rep='')}")
