"""The networks that need PyTorch. `training.py` holds the one loop that trains them all."""

import importlib.util

from tuiyan.core.errors import missing_extra

if importlib.util.find_spec("torch") is None:
    raise missing_extra("deep")
