"""tuiyan (推演): the algorithms of a first AI course, with their working.

Each chapter is a package, imported on its own: `from tuiyan import search`.
"""

from tuiyan.core.errors import InputError
from tuiyan.core.native import native

__version__ = "0.1.0"
__all__ = ["InputError", "native"]
