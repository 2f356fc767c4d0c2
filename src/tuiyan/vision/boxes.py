"""Boxes, each a row of left, top, width and height: their overlap, and non-maximum suppression."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, in_range
from tuiyan.core.language import say
from tuiyan.files.matrices import as_array


def as_boxes(boxes: Any, columns: int = 4) -> np.ndarray:
    array = as_array(boxes, "boxes", 2) if len(boxes) else np.zeros((0, columns))
    has_extra = isinstance(boxes, str) and array.shape[1] > 5  # A forgotten ";", or a score typed as 0,9.
    if array.shape[1] < columns or has_extra or (array[:, 2:4] <= 0).any():
        raise InputError(
            say("Each box needs its left, top, width, height and score, with the width and height above 0."), "boxes"
        )
    return array


def overlap(box: np.ndarray, others: np.ndarray) -> np.ndarray:
    sides = np.minimum(box[:2] + box[2:4], others[:, :2] + others[:, 2:4]) - np.maximum(box[:2], others[:, :2])
    return sides.clip(0).prod(axis=1)


def iou(box: Any, others: Any) -> np.ndarray:
    """Intersection over union of a box with each of the others. A box is left, top, width and height."""
    box, others = as_boxes(box)[0], as_boxes(others)
    shared = overlap(box, others)
    return shared / (box[2] * box[3] + others[:, 2] * others[:, 3] - shared)


def suppress(boxes: Any, most_iou: float = 0.3) -> list[int]:
    """Non-maximum suppression of rows of left, top, width, height and score. Gives the numbers of those that stay, best
    first; of equals, the earlier.
    """
    boxes, kept = as_boxes(boxes, 5), []
    in_range("iou", most_iou, 0, 1)
    waiting = np.argsort(-boxes[:, 4], kind="stable")
    while len(waiting):
        kept.append(best := int(waiting[0]))
        waiting = waiting[1:][iou(boxes[best], boxes[waiting[1:]]) <= most_iou]
    return kept


def precision_recall(
    found: Sequence[np.ndarray],
    right: Sequence[np.ndarray],
    closeness: Callable[[Any, Any], np.ndarray] = iou,
    least: float = 0.5,
) -> np.ndarray:
    """Rows of a score, and the precision and recall of the boxes that reach it. `found` and `right` have the boxes of
    each scene. A box claims the closest right one that is left, if its `closeness` is at `least` so much.
    """
    verdicts = []
    for boxes, left in zip(found, map(as_boxes, right), strict=True):
        for box in sorted(boxes, key=lambda each: -each[4]):
            near = closeness(box, left)
            verdicts.append((box[4], is_hit := near.max(initial=-np.inf) >= least))
            left = np.delete(left, near.argmax(), 0) if is_hit else left
    scores, hits = np.reshape(sorted(verdicts, key=lambda each: (-each[0], each[1])), (-1, 2)).T
    return np.column_stack(
        [scores, np.cumsum(hits) / np.arange(1, len(hits) + 1), np.cumsum(hits) / max(sum(map(len, right)), 1)]
    )
