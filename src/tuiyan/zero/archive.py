"""A run's folder: each job's games and each generation's network, kept as they are made."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from tuiyan.core.errors import InputError
from tuiyan.core.language import say, sentences
from tuiyan.files.models import read_model, write_model
from tuiyan.files.source import Source
from tuiyan.zero.network import Network, read
from tuiyan.zero.players import Experience

GAMES_KIND = "zero.Games"
GO_BACK = say("To go on from the generation before, move this one and all later ones out of the folder.")


def foreign(path: object) -> InputError:
    message = say("{file} is from another game or other settings. Choose another folder.", file=str(path))
    return InputError(message, "folder")


class Archive:
    """With no folder, it keeps nothing. `identity` tells this run's files from another's, and games are kept for
    `window` generations.
    """

    def __init__(self, folder: str | os.PathLike[str] | None, identity: str, window: int) -> None:
        self.folder, self.identity, self.window = None if folder is None else Path(folder), identity, window

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Two runs at once would mix their files. The system frees the lock of one that is killed."""
        with contextlib.ExitStack() as stack:
            try:
                if self.folder:
                    self.folder.mkdir(parents=True, exist_ok=True)
                    stack.enter_context(filelock.FileLock(self.folder / ".lock", timeout=0))
            except filelock.Timeout:
                raise InputError(say("Another run is using {file}.", file=str(self.folder)), "folder") from None
            except OSError as error:
                message = say("{file} cannot be written: {cause}.", file=str(self.folder), cause=error.strerror)
                raise InputError(message, "folder") from None
            yield

    def _path(self, name: str) -> Path | None:
        return self.folder and self.folder / f"{name}.safetensors"

    def _own(self, path: Path, stored: dict[str, Any]) -> dict[str, Any]:
        if stored.get("identity") != self.identity:
            raise foreign(path)
        return stored

    def generations(self) -> list[tuple[Network, Any]]:
        """Each network, with the figures that were kept with it."""
        found: list[tuple[Network, Any]] = []
        while (path := self._path(f"generation-{len(found):04}")) and path.exists():
            try:
                network, stored = read(path)
            except InputError as error:
                raise InputError(sentences(error.message, GO_BACK), "folder") from None
            found.append((network, self._own(path, stored)["figures"]))
        if self.folder and len(list(self.folder.glob(f"generation-{'[0-9]' * 4}.safetensors"))) > len(found):
            missing = say("{file} is missing, so the run cannot go on.", file=str(path))
            raise InputError(sentences(missing, GO_BACK), "folder")
        return found

    def keep_generation(self, number: int, network: Network, figures: Any) -> None:
        if self.folder and (path := self._path(f"generation-{number:04}")):
            network.save(path, identity=self.identity, figures=figures)
            for spent in self.folder.glob(f"games-{number - self.window:04}-*.safetensors"):
                spent.unlink()

    def games(self, number: int, job: int) -> Experience | None:
        """None if they are missing or damaged: the same seed plays them again."""
        if not (path := self._path(f"games-{number:04}-{job:03}")):
            return None
        try:
            stored = read_model(Source.open(path))[1]
        except InputError:
            return None
        self._own(path, stored)
        return Experience(*(stored[name] for name in Experience._fields))

    def keep_games(self, number: int, job: int, experience: Experience) -> None:
        if path := self._path(f"games-{number:04}-{job:03}"):
            write_model(path, GAMES_KIND, experience._asdict() | {"identity": self.identity})
