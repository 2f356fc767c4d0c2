"""The networks that need PyTorch. `training.py` holds the one loop that trains them all."""

from tuiyan.core.errors import missing_extra

try:
    import torch  # noqa: F401
except ImportError:
    raise missing_extra("deep") from None
