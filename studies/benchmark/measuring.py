"""The time and the peak memory of a case."""

import gc
import io
import subprocess
import sys
import time
import tracemalloc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import TypedDict

import psutil
from threadpoolctl import threadpool_limits

from .cases import Case, Job, Jobs, Seconds

GROWTH = 10
ROUNDS = 3
# Quick jobs get more rounds, until they have had the first of these. Slow ones get fewer.
LEAST_SECONDS, MOST_SECONDS = 0.1, 2.5
SPINNING_SECONDS = 0.3  # for which one library's idle threads would hold up the next job
WATCHING_SECONDS = 0.02


class Measurement(TypedDict):
    size: int | None
    seconds: float
    peer_seconds: float
    megabytes: float | None


class Program:
    """A job that is a process of its own. It watches its memory, with that of its children."""

    def __init__(self, *words: str) -> None:
        self.words = words
        self.peak_bytes = 0

    def __call__(self) -> None:
        with psutil.Popen(self.words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            while True:
                try:
                    said, _ = process.communicate(timeout=WATCHING_SECONDS)
                    break
                except subprocess.TimeoutExpired:
                    self._watch(process)
        if process.returncode:
            raise RuntimeError(f"{self.words} failed:\n{said.decode(errors='replace')}")

    def _watch(self, process: psutil.Process) -> None:
        with suppress(psutil.Error):  # one of them has just ended
            family = [process, *process.children(recursive=True)]
            self.peak_bytes = max(self.peak_bytes, sum(each.memory_info().rss for each in family))


def python(script: str) -> Program:
    return Program(sys.executable, "-c", script)


def measure(case: Case) -> list[Measurement]:
    """At the usual size, and at ten times that if the case has a size."""
    with quietly(), threadpool_limits(case.threads):
        if not case.size:
            return [_at(case, None)]
        for job in case.at(case.tiny):  # so that no size pays for imports
            if not isinstance(job, Program):
                job()
        return [_at(case, case.size), _at(case, GROWTH * case.size)]


@contextmanager
def quietly() -> Iterator[None]:
    with (
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def _at(case: Case, size: int | None) -> Measurement:
    jobs = case.at(size)
    if isinstance(jobs, Seconds):
        seconds, megabytes = jobs, None
    else:
        seconds = _fastest(jobs, rest=SPINNING_SECONDS if case.threads > 1 else 0)
        megabytes = _rounded(peak_bytes(jobs.ours) / 1e6) or None
    ours, peer = map(_rounded, seconds)
    return Measurement(size=size, seconds=ours, peer_seconds=peer, megabytes=megabytes)


def _fastest(jobs: Jobs, rest: float) -> Seconds:
    """The jobs take turns, so that a slow spell of the machine favours neither."""
    gc.collect()
    rounds: list[list[float]] = []
    spent = 0.0
    while spent < (MOST_SECONDS if len(rounds) < ROUNDS else LEAST_SECONDS):
        rounds.append([_seconds(job, rest) for job in jobs])
        spent += sum(rounds[-1])
    return Seconds(*map(min, zip(*rounds, strict=True)))


def _seconds(job: Job, rest: float) -> float:
    time.sleep(rest)
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def peak_bytes(job: Job) -> int:
    """The most that a job adds to its inputs. Tracing slows it, so this is a run of its own."""
    if isinstance(job, Program):
        return job.peak_bytes
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
