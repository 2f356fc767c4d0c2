"""Model files: safetensors, whose metadata holds a format version, a checksum and the rest of the model as JSON.

A model is a tree of dicts, whose leaves are arrays or anything that JSON can hold. An array is stored under its path.
"""

import json
import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.core.storage import check_destination, write_for_user
from tuiyan.files.source import Source

FORMAT, VERSION = "tuiyan", 1
DAMAGED = say("The model file is damaged or cut short.")


def write_model(path: str | os.PathLike[str], kind: str, model: dict[str, Any]) -> None:
    arrays: dict[str, np.ndarray] = {}
    text = json.dumps(_without_arrays(model, "", arrays), default=lambda value: value.item())
    metadata = {
        "format": FORMAT,
        "version": str(VERSION),
        "kind": kind,
        "model": text,
        "crc32": _checksum(text, arrays),
    }
    write_for_user(path, safetensors.numpy.save(arrays, metadata))


def check_saving(path: str | None, inputs: Iterable[Source | None]) -> None:
    """A model may replace another, under any name."""
    if path is not None and not (Path(path).is_file() and Source.open(path).is_model):
        check_destination(Path(path), (".safetensors", ".model"), [each.name for each in inputs if each], "--save")


def read_model(source: Source) -> tuple[str, dict[str, Any]]:
    """The kind of model, and what was written."""
    if not source.is_model:
        raise source.error(say("This is not a tuiyan model file."))
    try:
        arrays = safetensors.numpy.load(source.data)
        metadata = json.loads(source.data[8 : 8 + int.from_bytes(source.data[:8], "little")]).get("__metadata__") or {}
        if metadata.get("format") != FORMAT:
            raise source.error(say("This is not a tuiyan model file."))
        if int(metadata["version"]) > VERSION:
            raise source.error(say("This model was saved by a later version of tuiyan. Upgrade to open it."))
        if metadata["crc32"] != _checksum(metadata["model"], arrays):
            raise source.error(DAMAGED)
        model = json.loads(metadata["model"])
        for path, array in arrays.items():
            *folders, name = path.split("/")
            holder = model
            for folder in folders:
                holder = holder[folder]
            holder[name] = array
        return metadata["kind"], model
    except InputError:
        raise
    except (safetensors.SafetensorError, ValueError, LookupError, TypeError, RecursionError):
        raise source.error(DAMAGED) from None


def _without_arrays(model: dict[str, Any], path: str, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    rest = {}
    for name, value in model.items():
        if isinstance(value, np.ndarray):
            arrays[path + name] = np.ascontiguousarray(value)
        else:
            rest[name] = _without_arrays(value, f"{path}{name}/", arrays) if isinstance(value, dict) else value
    return rest


def _checksum(text: str, arrays: dict[str, np.ndarray]) -> str:
    total = zlib.crc32(text.encode())
    for name in sorted(arrays):
        total = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, total)
    return str(total)
