"""What explorers are made of: controls, quick frames, and live training."""

from .base import Explorer, explorer, load
from .controls import SEED, UNIT, Menu, Setting, control_for
from .live import LiveExplorer, Run, Trainer
from .panel import ceiling
from .runs import Row, draw_runs
