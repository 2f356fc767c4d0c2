"""A user's file, whether it came from a path, an upload or a text box."""

import functools
import gzip
import io
import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from tuiyan.core.errors import InputError
from tuiyan.core.language import Listing, Text, say
from tuiyan.core.limits import MEGABYTE

MOST_BYTES = 1024 * MEGABYTE
BINARY_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # Zip and OLE: the containers of workbooks.
TAR_MARKS = (b"ustar\0", b"ustar ")
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp950", "cp1252"]


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes = field(repr=False)
    folder: Path | None = None  # Only for a file that the user named by its path.
    is_folder: bool = False  # Then `name` is its path, and `archives.members` reads it.

    @classmethod
    def open(cls, path: "PathOrSource", may_be_folder: bool = False) -> "Source":
        if isinstance(path, Source):
            return path
        path = Path(path)
        try:
            if may_be_folder and path.is_dir():
                return cls(str(path), b"", path, is_folder=True)
            if path.stat().st_size > MOST_BYTES:
                raise too_large(str(path), MOST_BYTES)
            with path.open("rb") as file:
                return cls.from_bytes(str(path), _read_up_to(file, MOST_BYTES, str(path)), path.parent)
        except FileNotFoundError:
            raise InputError(say("{file}: there is no such file.", file=str(path))) from None
        except OSError as error:
            raise InputError(say("{file} cannot be read: {cause}.", file=str(path), cause=error.strerror)) from None

    @classmethod
    def from_bytes(cls, name: str, data: bytes, folder: Path | None = None, most: int = MOST_BYTES) -> "Source":
        """Unpacks gzip."""
        if data.startswith(b"\x1f\x8b"):
            try:
                data = _read_up_to(gzip.GzipFile(fileobj=io.BytesIO(data)), most, name)
            except (OSError, EOFError, zlib.error):
                raise InputError(say("{file} is damaged or cut short.", file=name)) from None
        return cls(name, data, folder)

    @classmethod
    def bundled(cls, path: str) -> "Source":
        """A file that comes with the product, by its path inside the package."""
        file = Path(__file__).parents[1] / path
        return cls(file.name, file.read_bytes())

    @classmethod
    def from_text(cls, text: str, name: str = "") -> "Source":
        # The byte-order mark leaves the decoder nothing to guess.
        return cls(name, text.encode("utf-8-sig", "replace"))

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def is_binary(self) -> bool:
        """Whether it is a workbook or another kind of file that is not meant as text."""
        return self.data.startswith(BINARY_MARKS) or self.is_model or self.is_archive

    @property
    def is_archive(self) -> bool:
        """Zip or tar; the latter may be packed by xz or bzip2."""
        is_bzip2 = self.data.startswith(b"BZh") and self.data[4:10] == b"1AY&SY"
        return self.data.startswith((b"PK\x03\x04", b"\xfd7zXZ\0")) or is_bzip2 or self.data[257:263] in TAR_MARKS

    @property
    def is_editable(self) -> bool:
        """Whether a text box may stand in for it. SGF and mail name their own encodings."""
        is_text = self.suffix not in (".bin", ".eml", ".pgm", ".ppm", ".pbm") and (
            self.data[:2] in UTF16_MARKS or b"\0" not in self.data[:64]
        )
        return is_text and not self.is_binary and (self.suffix != ".sgf" or self.data.isascii())

    @property
    def is_unicode(self) -> bool:
        """If not, its encoding is a guess."""
        return self.data[:2] in UTF16_MARKS or self.data.decode(errors="ignore").encode() == self.data

    @property
    def is_model(self) -> bool:
        """Safetensors begins with the length of its JSON header, in eight bytes."""
        return self.data[5:10] == b'\0\0\0{"'

    @functools.cached_property
    def text(self) -> str:
        """Decoded, with every line ending as "\\n"."""
        import charset_normalizer

        # Mazes and tables are mostly punctuation, which the default threshold takes for noise.
        matches = charset_normalizer.from_bytes(self.data, cp_isolation=ENCODINGS, threshold=10)
        # Bytes are hardly ever valid UTF-8 by chance, however odd they look.
        match = max(matches, key=lambda each: "utf_8" in each.could_be_from_charset, default=None)
        if match is None or "\0" in (text := str(match)):
            raise self.error(say("This is not text in UTF-8, UTF-16, GBK, Big5 or Windows-1252."))
        return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")

    def error(self, message: Text | Listing, line: int | None = None) -> InputError:
        """An error that names this file, and the line in it."""
        if line is None:
            return InputError(say("{file}: {message}", file=self.name, message=message) if self.name else message)
        if not self.name:
            return InputError(say("Line {line}: {message}", line=line, message=message))
        return InputError(say("{file}, line {line}: {message}", file=self.name, line=line, message=message))


PathOrSource = str | os.PathLike[str] | Source


def _read_up_to(file: io.BufferedIOBase, most: int, name: str) -> bytes:
    pieces: list[bytes] = []
    while piece := file.read(MEGABYTE):
        pieces.append(piece)
        if len(pieces) * MEGABYTE > most:
            raise too_large(name, most)
    return b"".join(pieces)


def too_large(name: str, most: int) -> InputError:
    return InputError(say("{file} is larger than the limit of {most} MB.", file=name, most=most // MEGABYTE))
