"""Files that users drop on the page. They stay in memory, and are known by a digest, never by a path."""

import hashlib
import threading

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.core.limits import MEGABYTE
from tuiyan.files import Source

MOST_UPLOAD_BYTES = 64 * MEGABYTE  # Unpacked.
MOST_KEPT_BYTES = 256 * MEGABYTE
MOST_EDITABLE_BYTES = 40_000  # Up to here a text file goes into its text box, and so into the address.


class Uploads:
    def __init__(self) -> None:
        self._kept: dict[str, bytes] = {}  # Least recently used first.
        self._lock = threading.Lock()

    def add(self, name: str, data: bytes) -> dict[str, str]:
        source = Source.from_bytes(name, data, most=MOST_UPLOAD_BYTES)
        if len(source.data) <= MOST_EDITABLE_BYTES and source.is_editable:
            return {"name": name, "text": source.text}
        digest = hashlib.sha256(source.data).hexdigest()[:32]
        with self._lock:
            self._kept[digest] = self._kept.pop(digest, source.data)
            while sum(map(len, self._kept.values())) > MOST_KEPT_BYTES or len(self._kept) > 1000:
                del self._kept[next(iter(self._kept))]
        return {"name": name, "upload": digest}

    def get(self, digest: str, name: str, field: str) -> Source:
        with self._lock:
            if digest not in self._kept:
                raise InputError(say("The lab does not have {file} any more. Choose it again.", file=name), field)
            self._kept[digest] = self._kept.pop(digest)
            return Source(name, self._kept[digest])
