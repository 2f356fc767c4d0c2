"""The files in a folder, a zip or a tar archive. Nothing is unpacked to the disk."""

import contextlib
import hashlib
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.core.limits import MEGABYTE
from tuiyan.files.source import Source, too_large

MOST_MEMBERS, MOST_MEMBER_BYTES, MOST_UNPACKED_BYTES = 2_000_000, 256 * MEGABYTE, 4096 * MEGABYTE
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, OSError, UnicodeError)


def members(source: Source, suffixes: tuple[str, ...]) -> Iterator[tuple[Source, float]]:
    """Each file with one of the suffixes, named by its path inside, and the share of the whole that has been read.

    Hidden files and folders are passed over. A plain file is its own only member.
    """
    if source.is_folder:
        paths = _paths(source, suffixes)
        for number, path in enumerate(paths, 1):
            yield Source(path.relative_to(source.name).as_posix(), Source.open(path).data), number / len(paths)
    elif source.is_archive:
        try:
            yield from (_zipped if source.data.startswith(b"PK") else _tarred)(source, suffixes)
        except DAMAGE:
            raise InputError(say("{file} is damaged or cut short.", file=source.name)) from None
        except (RuntimeError, NotImplementedError):
            raise source.error(say("The archive needs a password, or is packed in an unknown way.")) from None
    else:
        yield source, 1


def digest(source: Source, suffixes: tuple[str, ...]) -> str:
    """It changes whenever the members do."""
    if not source.is_folder:
        return hashlib.sha256(source.data).hexdigest()[:32]
    states = ((path, path.stat()) for path in _paths(source, suffixes))
    listed = [(str(path.absolute()), state.st_size, state.st_mtime_ns, state.st_ctime_ns) for path, state in states]
    return hashlib.sha256(ascii(listed).encode()).hexdigest()[:32]


def _is_wanted(name: str, suffixes: tuple[str, ...]) -> bool:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    is_hidden = any(part.startswith((".", "__MACOSX")) and part != ".." for part in parts)
    return name.lower().endswith(suffixes) and not is_hidden


def _paths(source: Source, suffixes: tuple[str, ...]) -> list[Path]:
    paths: list[Path] = []
    seen = {Path(source.name).resolve()}
    for folder, folders, names in os.walk(source.name, followlinks=True):
        reached = {
            Path(folder, name).resolve(): name for name in sorted(folders, reverse=True) if _is_wanted(name, ("",))
        }
        here = Path(folder).resolve()  # A link may lead back, or to a folder above.
        folders[:] = sorted(name for path, name in reached.items() if path not in seen and path not in here.parents)
        seen.update(reached)
        paths += filter(Path.is_file, (Path(folder, name) for name in sorted(names) if _is_wanted(name, suffixes)))
        _check(source, len(paths), 0, 0)
    return paths


def _check(source: Source, count: int, size: int, total: int) -> None:
    if count > MOST_MEMBERS:
        raise source.error(say("It holds more than {most:,} files.", most=MOST_MEMBERS))
    if size > MOST_MEMBER_BYTES or total > MOST_UNPACKED_BYTES:
        raise too_large(source.name, MOST_MEMBER_BYTES if size > MOST_MEMBER_BYTES else MOST_UNPACKED_BYTES)


def _zipped(source: Source, suffixes: tuple[str, ...]) -> Iterator[tuple[Source, float]]:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        wanted = [each for each in archive.infolist() if _is_wanted(each.filename, suffixes)]
        sizes = [each.file_size for each in wanted]
        _check(source, len(wanted), max(sizes, default=0), sum(sizes))
        # A name without the flag for UTF-8 is in its maker's code page, which zipfile has read as 437.
        unmarked = [each for each in wanted if not each.flag_bits & 0x800 and not each.filename.isascii()]
        spelled = _spelled(Source(source.name, "\n".join(each.filename for each in unmarked).encode("cp437")))
        names = dict(zip(unmarked, spelled.split("\n"), strict=False))
        for number, each in enumerate(wanted, 1):
            with archive.open(each) as file:
                name = names.get(each, each.filename).replace("\\", "/")  # Windows PowerShell writes backslashes.
                yield Source(name, file.read(each.file_size)), number / len(wanted)


def _spelled(names: Source) -> str:
    """A few short names give the usual guess too little to go on."""
    for encoding in ("utf-8", "gb2312"):
        with contextlib.suppress(UnicodeDecodeError):
            return names.data.decode(encoding)
    return names.text


def _tarred(source: Source, suffixes: tuple[str, ...]) -> Iterator[tuple[Source, float]]:
    packed = io.BytesIO(source.data)
    with tarfile.open(fileobj=packed, errors="replace") as archive:
        for count, each in enumerate(archive, 1):
            is_wanted = each.isfile() and _is_wanted(each.name, suffixes)
            _check(source, count, each.size * is_wanted, each.offset_data + each.size)
            if is_wanted and (file := archive.extractfile(each)):
                yield Source(each.name, file.read()), packed.tell() / len(source.data)
