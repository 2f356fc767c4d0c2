import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tuiyan import InputError, vision
from tuiyan.files.images import Images
from tuiyan.vision import examples
from tuiyan.vision.detection import Detector

FACES = [[330, 30, 70, 70], [120, 150, 34, 34], [260, 210, 48, 48]]


@given(st.integers(0, 999), st.sampled_from([0.11, 0.31, 0.61]))
def test_suppression_is_opencv_s(seed, most):
    random = np.random.default_rng(seed)
    boxes = np.column_stack([random.integers(1, 30, (25, 4)), random.random(25)])
    assert vision.suppress(boxes, most) == list(cv2.dnn.NMSBoxes(boxes[:, :4].tolist(), boxes[:, 4].tolist(), 0, most))


def test_typed_boxes_may_have_empty_lines_but_no_sixth_number():
    assert vision.suppress("0 0 9 9 0.5\r\n \r\n1 0 9 9 0.9\r\n\r\n50 0 9 9 0.7") == [1, 2]
    for typed in ("0 0 9 9 0,5; 1 0 9 9 0,9", "0 0 9 9 0.5 1 0 9 9 0.9"):
        with pytest.raises(InputError, match="Each box"):
            vision.suppress(typed)


def test_a_thing_is_claimed_only_once():
    found = np.array([[0, 0, 9, 9, 0.9], [1, 0, 9, 9, 0.8], [50, 0, 9, 9, 0.7]])
    np.testing.assert_allclose(
        vision.precision_recall([found], [found[::2]]), [[0.9, 1, 0.5], [0.8, 0.5, 0.5], [0.7, 2 / 3, 1]]
    )


@given(st.integers(16, 23), st.integers(16, 23), st.integers(25, 32))
def test_one_pass_equals_window_by_window(height, width, side):
    model = Detector((3, height, width), ["", "x"], {"width": 4})
    level = next(model.pyramid(np.random.default_rng(0).integers(256, size=(side, 35, 3), dtype=np.uint8)))
    np.testing.assert_allclose(
        model.window_by_window(level, np.argwhere(level.logits < np.inf)), level.logits.ravel(), atol=1e-5
    )


def test_the_example_s_faces_are_found(command, tmp_path):
    found = json.loads(command("vision", "detect", "--save", tmp_path / "m", "--json")[1])
    boxes = [[each[key] for key in ("left", "top", "width", "height")] for each in found["boxes"]]
    assert (len(boxes), [vision.iou(face, boxes).max() > 0.5 for face in FACES], found["saving"] > 2) == (
        3,
        [True] * 3,
        True,
    )
    Image.fromarray(examples.scene()).save(tmp_path / "=scene.png")
    assert command("vision", "detect", tmp_path / "m", tmp_path / "=scene.png", "--found", tmp_path / "b.csv")[0] == 0
    assert len((tmp_path / "b.csv").read_text().splitlines()) == 4


def test_the_class_to_find_must_be_clear():
    with pytest.raises(InputError, match="--positive"):
        vision.train_detector(Images.of(np.zeros((8, 16, 16)), ["无人机", "天空"] * 4))


def test_a_detector_of_format_1_opens():
    path = Path(__file__).parent / "saved" / "detector-1.safetensors"

    def answers(model):
        return model.logits(examples.rings(32)[None, None]).ravel()

    if os.environ.get("TUIYAN_ADD_SAMPLES") and not path.exists():
        (model := vision.train_detector(examples.patches(), width=2, epochs=1).model).save(path)
        np.savetxt(path.with_suffix(".txt"), answers(model), "%.4f")
    np.testing.assert_allclose(answers(vision.load(path)), np.loadtxt(path.with_suffix(".txt")), atol=1e-3)
