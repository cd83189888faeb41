"""Starting JupyterLab on a student's folder."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from jupyterlab.labapp import LabApp

SETTING = re.compile(r"[A-Z]\w*(\.\w+)+")  # such as ServerApp.token
EXTENSIONS = Path(__file__).with_name("labextensions")


def split_options(words: list[str]) -> tuple[list[str], list[str]]:
    """Our words, and JupyterLab's. An option that it does not know stays ours, to be refused.

    JupyterLab would only warn of `--no-answers`, after we had handed out the solutions.
    """
    ours, theirs = [], []
    rest = iter(words)
    for word in rest:
        name, equals, _ = word.lstrip("-").partition("=")
        if not word.startswith("-"):
            ours.append(word)
        elif name in LabApp.aliases or SETTING.fullmatch(name):
            theirs.append(word)
            if not equals and (value := next(rest, None)) is not None:
                theirs.append(value)  # the 8899 of `--port 8899` names no folder
        elif name in LabApp.flags or name == "help-all":
            theirs.append(word)
        else:
            ours.append(word)
    return ours, theirs


def open_in_jupyterlab(lesson: Path, passed_on: list[str]) -> None:
    if data := os.environ.get("DRBM_EDU_DATA"):
        # Kernels start in the lessons' folder, where a relative path would mean another place.
        os.environ["DRBM_EDU_DATA"] = str(Path(data).expanduser().absolute())
    options = [
        f"--ServerApp.root_dir={lesson.parent}",
        f"--LabApp.default_url=/lab/tree/{quote(lesson.name)}",
        "--ContentsManager.pre_save_hook=drbm_edu.reopening.keep_pictures",
        f"--LabApp.extra_labextensions_path={EXTENSIONS}",
        "--allow-root",  # for containers, where there is no other user
    ]
    LabApp.launch_instance(options + passed_on)
