"""Makes a plain `pytest --nbval` in this folder check the lessons."""

import os
from pathlib import Path

# On a new machine this builds the font cache, whose notice would fail a lesson's first cell.
import matplotlib.font_manager  # noqa: F401
import pytest


def pytest_configure(config: pytest.Config) -> None:
    # Lessons are tested side by side, and their threads would only get in each other's way.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if not config.option.nbval_sanitize_with:
        config.option.nbval_sanitize_with = str(Path(__file__).with_name("nbval.cfg"))
