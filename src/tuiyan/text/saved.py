"""Opening this chapter's model files."""

from importlib import import_module
from typing import Any

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.files.models import DAMAGED, read_model
from tuiyan.files.source import PathOrSource, Source

HOMES = {"TextClassifier": ".classifier", "Writer": ".deep.writers", "Translator": ".deep.translation"}


def load(path: PathOrSource, wanted: str | None = None) -> Any:
    """A classifier, a recurrent language model or a translator. `wanted` is the name of the class that it must be."""
    kind, stored = read_model(source := Source.open(path))
    name = kind.removeprefix("text.")
    if name not in HOMES or wanted not in (None, name):
        raise source.error(say("This file holds a {kind}, which cannot be used here.", kind=quoted(kind)))
    home = import_module(HOMES[name], __package__)
    if "network" in stored:
        import_module(".deep", __package__)  # So that a missing extra is not taken for damage.
    try:
        return getattr(home, name).rebuilt(stored)
    except (InputError, ValueError, LookupError, TypeError, RuntimeError, AttributeError):
        raise source.error(DAMAGED) from None
