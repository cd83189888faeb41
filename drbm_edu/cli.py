"""The drbm-edu command. Each subcommand imports what it needs, so that --help answers at once."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ._version import __version__

PROMISE = "Files already in DIR are never changed."
A_LESSON = "a number such as 04, or the path of a notebook"


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    command = words[0] if words else ""
    passed_on: list[str] = []
    if command == "lab":
        from .course.launch import split_options

        words, passed_on = split_options(words)
    arguments = _parser(command).parse_args(words)
    arguments.passed_on = passed_on
    try:
        arguments.run(arguments)
    except (OSError, ValueError) as error:
        print(f"drbm-edu: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. Run the same command again to carry on.", file=sys.stderr)
        return 130
    return 0


def _parser(command: str) -> ArgumentParser:
    parser = ArgumentParser(prog="drbm-edu", description="A course on RBMs.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    commands = {
        "lab": ("open the course in JupyterLab", _lab_options, _lab),
        "homework": ("write an nbgrader course from the exercises", _homework_options, _homework),
        "problems": ("write a problem set, varied for each student", _problems_options, _problems),
        "handout": ("write lessons as pages to print", _handout_options, _handout),
        "refresh": ("rerun edited lessons, and save them clean", _refresh_options, _refresh),
        "fetch": ("download the benchmarks to DRBM_EDU_DATA", _fetch_options, _fetch),
        "reproduce": ("rerun the experiments, or resume them", _reproduce_options, _reproduce),
    }
    for name, (summary, add_options, run) in commands.items():
        subparser = subparsers.add_parser(name, help=summary)
        subparser.set_defaults(run=run)
        if name == command:  # some options take their choices from modules that are slow to import
            add_options(subparser)
    return parser


def _folder(name: str) -> Path:
    folder = Path(name).expanduser().absolute()
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Give the name of a folder.")
    return folder


def _lab_options(parser: ArgumentParser) -> None:
    parser.epilog = f"{PROMISE} JupyterLab's options are passed on."
    parser.allow_abbrev = False
    add = parser.add_argument
    add("folder", nargs="?", default="drbm-lessons", metavar="DIR", help="default: %(default)s")
    add("--from", dest="source", metavar="FOLDER", help="use these lessons; DIR remembers this")
    add("--no-solutions", action="store_true", help="leave the solutions out; DIR remembers this")
    add("--copy-only", action="store_true", help="do not start JupyterLab")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--fresh", metavar="LESSON", help="add a clean copy of one lesson, such as 04")
    add("--colab", metavar="ADDRESS", help="write copies for Colab that install this git or wheel")


def _lab(arguments: Namespace) -> None:
    from .course import api_page
    from .course.lab import StudentFolder
    from .course.launch import open_in_jupyterlab
    from .course.lessons import number

    source = None if arguments.source is None else _folder(arguments.source)
    folder = StudentFolder(_folder(arguments.folder), source, not arguments.no_solutions)
    fresh = None if arguments.fresh is None else folder.original(arguments.fresh)
    for_colab = arguments.colab is not None
    if added := folder.lay_out_for_colab(arguments.colab) if for_colab else folder.lay_out():
        print(f"Added {_listed([number(lesson) for lesson in added])}.")
    if folder.is_source_lost:
        print(
            f"Added nothing, since there are no lessons in this folder's source, {folder.source}."
        )
    if not folder.solutions and (solved := folder.with_solutions()):
        names = _listed([number(lesson) for lesson in solved])
        print(f"There are still solutions in {names}. Use a new folder.")
    if for_colab:
        print(f"The copies are in {folder.path}. Before you hand them out, try one in Colab.")
        return
    first = folder.first_lesson()
    if fresh:
        first = folder.add_fresh_copy(fresh)
        print(f"The clean copy is {first.name}.")
    if folder.differing:
        print(
            f"Kept your {', '.join(sorted(folder.differing))}, though the lessons' source has "
            "another version, which a new or clean lesson may need. To get it, rename your file "
            "and run drbm-edu lab again."
        )
    if broken := folder.restore_spoilers():
        print(
            f"Files in .spoilers/ are lost, so {', '.join(copy.name for copy in broken)} cannot "
            "run. Copy that hidden folder from where you got the lessons, or move your work to a "
            "clean copy, from --fresh."
        )
    advice = "" if folder.is_source_lost else " For a clean copy of one, add --fresh NUMBER."
    print(f"The lessons are in {folder.path}.{advice}", flush=True)
    if arguments.copy_only:
        api_page.write(folder.api_pages)
    else:
        api_page.write_meanwhile(folder.api_pages)
        open_in_jupyterlab(first, arguments.passed_on)


def _listed(numbers: list[str]) -> str:
    noun = "lesson" if len(numbers) == 1 else "lessons"
    return f"{noun} {', '.join(numbers)}"


def _homework_options(parser: ArgumentParser) -> None:
    parser.epilog = PROMISE
    add = parser.add_argument
    add("folder", metavar="DIR", help="the course's folder")
    add("lessons", nargs="*", metavar="LESSON", help=f"{A_LESSON} (default: all of the course's)")
    add("--part", type=int, metavar="N", help="set one part of a lesson that has parts, such as 17")


def _homework(arguments: Namespace) -> None:
    from .course import homework, lessons

    folder = _folder(arguments.folder)
    chosen = [lessons.find(word) for word in arguments.lessons]
    if not chosen:
        chosen = list(filter(homework.has_exercises, lessons.of_the_course()))
    assignments = homework.write_course(folder, chosen, arguments.part)
    print('If you lack nbgrader, run this in the checkout: pip install ".[homework]"')
    print(f"Next, in {folder}, run: nbgrader generate_assignment {assignments[0]}")


def _problems_options(parser: ArgumentParser) -> None:
    parser.epilog = "To add a student, run it again. No paper, solution or mark is ever changed."
    add = parser.add_argument
    add("folder", metavar="DIR", help="the course's folder")
    add("students", metavar="CLASS", help="a file of ids: one to a line, or a CSV or xlsx table")
    add("bank", metavar="BANK", help="a folder of problems, such as problems/ in the checkout")
    add("chosen", nargs="*", metavar="PROBLEM", help="a lesson's number or a name (default: all)")
    add("--name", default="ps1", help="the assignment's name (default: %(default)s)")
    add("--column", metavar="HEADING", help="the column of CLASS that holds the ids")


def _problems(arguments: Namespace) -> None:
    from .course import class_list, problem_files, problem_sets

    folder = _folder(arguments.folder)
    chosen = problem_files.choose(_folder(arguments.bank), arguments.chosen)
    students = class_list.read_ids(Path(arguments.students), arguments.column)
    problem_sets.write_set(folder, arguments.name, chosen, students)
    print(f"Give each student their own folder of {folder / 'papers'}, and nothing else.")
    print(f"Put what comes back in submitted/STUDENT/{arguments.name}/.")
    print(f"Then, in {folder}, run: nbgrader autograde {arguments.name}")


def _handout_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("lessons", nargs="+", metavar="LESSON", help=A_LESSON)
    add("--output", default="handouts", metavar="DIR", help="default: %(default)s")
    add("--solutions", action="store_true", help="include the solutions")


def _handout(arguments: Namespace) -> None:
    from .course import handout, lessons

    chosen = [lessons.find(word) for word in arguments.lessons]
    for page in handout.write_pages(_folder(arguments.output), chosen, arguments.solutions):
        print(f"Wrote {page}")
    print("Open a page in a browser to print it.")


def _refresh_options(parser: ArgumentParser) -> None:
    parser.epilog = "A notebook in which a cell fails is left as it was."
    parser.add_argument("notebooks", nargs="+", metavar="NOTEBOOK", help="a notebook's path")


def _refresh(arguments: Namespace) -> None:
    from .course import lessons
    from .course.homework import mark_solutions
    from .course.refresh import refresh

    failed = []
    for name in arguments.notebooks:
        try:
            lesson = lessons.at(name)
            print(refresh(lesson), flush=True)
            mark_solutions(lesson)
        except (OSError, ValueError) as error:
            print(error, file=sys.stderr, flush=True)
            failed.append(name)
    if failed:
        raise ValueError(f"Mend these, and refresh them again: {', '.join(failed)}")


def _fetch_options(parser: ArgumentParser) -> None:
    choices = "mnist, usps, 20newsgroups (the default), or pmlb"
    parser.add_argument("names", nargs="*", metavar="NAME", help=choices)


def _fetch(arguments: Namespace) -> None:
    from . import datasets

    for name in arguments.names or datasets.BENCHMARKS:
        datasets.fetch(name)
        print(f"{name} is ready in {datasets.data_folder() / name.partition('/')[0]}")


def _reproduce_options(parser: ArgumentParser) -> None:
    from . import datasets, experiments

    add = parser.add_argument
    names = ", ".join(experiments.NAMES)
    add("names", nargs="*", metavar="EXPERIMENT", help=f"{names} (default: all)")
    add("--output", default="drbm-results.jsonl", help="default: %(default)s")
    add("--quick", action="store_true", help="tiny models on mnist-5k")
    add("--dataset", default="usps", choices=datasets.NAMES, help="for the grid")
    add("--jobs", type=int, default=-1, help="runs at once (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _reproduce(arguments: Namespace) -> None:
    from . import experiments

    names = arguments.names or experiments.NAMES
    choices = {"dataset": arguments.dataset, "quick": arguments.quick}
    experiments.reproduce(
        names, arguments.output, n_jobs=arguments.jobs, scheduler=arguments.scheduler, **choices
    )
    for name in names:
        summary = experiments.summary(experiments.results(name, arguments.output, **choices))
        print(f"\n{name} (errors in %)\n{summary.to_string(index=False, na_rep='')}")
