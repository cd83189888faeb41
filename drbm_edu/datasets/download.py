"""Where the benchmark files live, and how they get there."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pooch

CONNECT_SECONDS, READ_SECONDS = 4, 20
PAUSES = (1, 3)  # seconds before each further try, after a server's passing error

OnProgress = Callable[[str, int, int], None]


class DataUnavailableError(OSError):
    """A data file is missing and cannot be downloaded, or is there and cannot be read."""


_PMLB = "https://github.com/EpistasisLab/pmlb/raw/d8b0e551596bdb2d204e584df5c3c138e1757ed6"
PMLB_TABLES = pd.read_csv(Path(__file__).with_name("pmlb.csv"), index_col="name")
# Each data set's addresses, in which {} stands for a file's name, and each file's checksum.
SOURCES = json.loads(Path(__file__).with_name("sources.json").read_bytes())
for _name, _sha256 in PMLB_TABLES["sha256"].items():
    _address = f"{_PMLB}/datasets/classification/{_name}/{{}}"
    SOURCES[f"pmlb/{_name}"] = {"mirrors": [_address], "sha256": {f"{_name}.tsv.gz": _sha256}}


def data_folder() -> Path:
    """The folder named by DRBM_EDU_DATA, or else one in the user's cache."""
    folder = os.environ.get("DRBM_EDU_DATA") or pooch.os_cache("drbm_edu") / "data"
    return Path(folder).expanduser().absolute()


def locate(dataset: str, progress: OnProgress | None = None) -> list[Path]:
    """The paths of a data set's files, after downloading those that are missing.

    Only downloads must match a checksum. A file already there may be an instructor's repacked
    copy, so its reader judges it by content.
    """
    mirrors, checksums = SOURCES[dataset]["mirrors"], SOURCES[dataset]["sha256"]
    paths = [data_folder() / dataset.partition("/")[0] / name for name in checksums]
    for path in paths:
        failures = ""
        for url in [mirror.format(path.name) for mirror in mirrors]:
            try:
                if not path.exists():
                    _retrieve(url, checksums[path.name], path, progress)
            except ValueError:
                failures += f"  {url}: wrong checksum\n"
            except OSError as error:
                failures += f"  {url}: {type(error).__name__}: {str(error)[:100]}\n"
        if not path.exists():
            links = [f"  {mirrors[0].format(p.name)} -> {p}\n" for p in paths if not p.exists()]
            raise DataUnavailableError(
                f"Could not download {path.name}:\n{failures}"
                f"Get these files on another machine and put them in place:\n{''.join(links)}"
                "Or set DRBM_EDU_DATA to a folder that has them. mnist-5k needs no network."
            )
    return paths


def _retrieve(url: str, sha256: str, path: Path, progress: OnProgress | None) -> None:
    pooch.get_logger().setLevel("WARNING")
    for pause in (*PAUSES, None):
        bar = _Reporter(path.name, progress) if progress else True
        downloader = pooch.HTTPDownloader(progressbar=bar, timeout=(CONNECT_SECONDS, READ_SECONDS))
        try:
            pooch.retrieve(url, sha256, path.name, path.parent, downloader=downloader)
            break
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", 0)
            if pause is None or not (status in (408, 429) or status >= 500):
                raise
            time.sleep(pause)
    # pooch's temporary file is private, and a class may share the folder.
    with suppress(OSError):  # a memory stick may have no permissions
        path.chmod(0o644)


@dataclass
class _Reporter:
    """What pooch takes for a progress bar."""

    name: str
    progress: OnProgress
    total: int = 0
    done: int = 0

    def update(self, n_bytes: int) -> None:
        # pooch counts whole chunks, and at the end adds the total once more.
        self.done = min(self.done + n_bytes, self.total or self.done + n_bytes)
        self.progress(self.name, self.done, self.total)

    def reset(self) -> None:
        pass

    close = reset
