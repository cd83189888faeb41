"""The cases of `studies/speed.py`. Each module of cases is one table of docs/timings.md."""

from . import commands, data, lessons, mathematics, models, training

TABLES = [
    training.TABLE,
    models.TABLE,
    mathematics.TABLE,
    data.TABLE,
    lessons.TABLE,
    commands.TABLE,
]
CASES = {case.name: case for table in TABLES for case in table.cases}
