"""Writing files so that none is ever half written, and the cache that is kept in such files."""

import contextlib
import os
import stat
import zlib
from collections.abc import Iterable
from pathlib import Path

from tuiyan.core.errors import InputError
from tuiyan.core.language import say


def write_atomically(path: Path, *parts: bytes | memoryview) -> None:
    """Replace `path` with `parts`, or leave it as it was."""
    if path.exists() and not path.is_file() and not path.is_dir():  # A pipe or device cannot be replaced.
        path.write_bytes(b"".join(parts))
        return
    path = path.resolve()
    draft = path.with_name(f".tuiyan-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        if path.is_file():
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_destination(path: Path, suffixes: tuple[str, ...], inputs: Iterable[str], flag: str) -> None:
    """Before the work, not after. `--html roads.csv` is an easy slip, and must not cost the user a file."""
    try:
        if path.is_dir() or not path.absolute().parent.is_dir():
            raise InputError(
                say("{file} cannot be written: it is a folder, or its folder does not exist.", file=str(path))
            )
        if path.exists() and any(Path(name).exists() and path.samefile(name) for name in inputs):
            raise InputError(say("{file} is an input, and would be overwritten.", file=str(path)))
        if path.is_file() and path.stat().st_size > 0 and path.suffix.lower() not in suffixes:
            message = say(
                "{file} would be overwritten. Give {flag} a name that ends in {suffix}.",
                file=str(path),
                flag=flag,
                suffix=suffixes[0],
            )
            raise InputError(message)
    except OSError as error:
        raise _unwritable(path, error) from None


def write_for_user(path: str | os.PathLike[str], content: bytes) -> None:
    try:
        write_atomically(Path(path), content)
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: object, error: OSError) -> InputError:
    return InputError(say("{file} cannot be written: {cause}.", file=str(path), cause=error.strerror))


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("TUIYAN_CACHE") or platformdirs.user_cache_dir("tuiyan", appauthor=False))


def load_cached(name: str) -> memoryview | None:
    """What was saved under `name`, unless it is missing or damaged."""
    try:
        stored = memoryview((cache_folder() / name).read_bytes())
    except OSError:
        return None
    return stored[:-4] if len(stored) > 4 and stored[-4:] == _checksum(stored[:-4]) else None


def save_cached(name: str, content: bytes | memoryview) -> None:
    # A read-only or full disk costs only the time to make the content again.
    with contextlib.suppress(OSError):
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(cache_folder() / name, content, _checksum(content))


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(4)
