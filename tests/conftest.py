import os

import numpy as np
import pytest

from drbm_edu import datasets
from drbm_edu.datasets._download import SOURCES


def skip_or_fail(reason):
    """CI sets DRBM_EDU_NO_SKIP, so that a missing browser or data set cannot pass unseen."""
    (pytest.fail if os.environ.get("DRBM_EDU_NO_SKIP") else pytest.skip)(reason)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def digits():
    return datasets.load("mnist-5k")


@pytest.fixture
def benchmark_data():
    def load(name, **options):
        if not all((datasets.data_folder() / name / file).exists() for file in SOURCES[name]):
            skip_or_fail(f"{name} is absent: run drbm-edu fetch, or set DRBM_EDU_DATA")
        return datasets.load(name, **options)

    return load
