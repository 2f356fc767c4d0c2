"""What the folders of a set of files say: each file's class, and whether it is kept for the test."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

ROLES = {  # As a word of a folder's name, such as "seg_test" or "训练集".
    "test": r"(?<![a-z])test(ing|set)?(?![a-z])|测试|測試",
    "validation": r"(?<![a-z])val(id|idation)?(?![a-z])|验证|驗證",
    "train": r"(?<![a-z])train(ing|set)?(?![a-z])|训练|訓練",
}


def sorted_by_folder(names: Sequence[str]) -> tuple[list[str | None], np.ndarray]:
    """The class is the first folder that tells files apart, not counting such as "train" and "test". With no test
    folder, a validation folder stands for one.
    """
    folders = _without_shared([PurePosixPath(unicodedata.normalize("NFC", name)).parts[:-1] for name in names])
    roles = [next(filter(None, map(_role, each)), None) for each in folders]
    rests = [tuple(part for part in each if not _role(part)) for each in folders]
    if not any(role and rest for role, rest in zip(roles, rests, strict=True)):  # Then "train" is a kind of vehicle.
        roles, rests = [None] * len(names), folders
    spellings: dict[str, str] = {}
    labels = [
        spellings.setdefault(rest[0].strip().casefold(), rest[0].strip()) if rest else None
        for rest in _without_shared(rests)
    ]
    kept = "test" if "test" in roles else "validation"
    return labels, np.array([role == kept for role in roles])


def _role(folder: str) -> str | None:
    found = [role for role, pattern in ROLES.items() if re.search(pattern, folder.lower())]
    return found[0] if len(found) == 1 else None


def _without_shared(folders: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    levels = zip(*filter(None, folders), strict=False)
    shared = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, levels)))
    return [each[shared:] for each in folders] if len(set(filter(None, folders))) > 1 or all(folders) else folders
