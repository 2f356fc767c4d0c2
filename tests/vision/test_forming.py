import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiyan import vision
from tuiyan.vision.examples import rings

angles = st.floats(-40, 40)


@given(angles, angles, angles)
def test_projection_is_opencv_s(yaw, pitch, roll):
    camera, points = (
        vision.Camera.at((1, -2, 0.5), yaw, pitch, roll, 500, (320, 240)),
        np.array([[0, 0, 20.0], [3, -1, 15]]),
    )
    inner = np.array([[500.0, 0, 320], [0, 500, 240], [0, 0, 1]])
    wanted = cv2.projectPoints(points, cv2.Rodrigues(camera.rotation)[0], camera.translation, inner, None)[0][:, 0]
    np.testing.assert_allclose(camera.project(points), wanted, atol=0.02)
    np.testing.assert_allclose(camera.vanishing_points([[0.1, 0, 1]]), camera.project([[1e9, 5, 1e10]]), atol=1e-3)


def test_the_angles_turn_the_ways_that_they_say():
    assert vision.Camera.at(yaw=45).project([[1, 0, 1]])[0] == pytest.approx([0, 0])
    assert vision.Camera.at(pitch=45).project([[0, -1, 1]])[0] == pytest.approx([0, 0])
    assert np.isnan(vision.Camera().project([[0, 0, -1]])).all()


def test_the_thin_lens(command):
    assert tuple(vars(vision.thin_lens(50, 150, 30, 100)).values()) == pytest.approx((75, -0.5, 10))
    assert vision.thin_lens(50, 25).magnification == pytest.approx(2)
    assert "no image" in command("vision", "lens", "--distance", 50, "--steps")[1]


def test_smoothing_prevents_aliasing():
    assert (
        vision.subsample(rings(), 4)[10:20, 10:20].std()
        < 2
        < 60
        < vision.subsample(rings(), 4, False)[10:20, 10:20].std()
    )


def test_quantising():
    assert np.unique(vision.quantise(np.arange(256, dtype=np.uint8)[None], 2)).tolist() == [0, 85, 170, 255]


def test_demosaicing_is_opencv_s():
    raw = vision.mosaic(np.random.default_rng(0).integers(256, size=(12, 14, 3), dtype=np.uint8))
    np.testing.assert_array_equal(
        vision.demosaic(raw)[1:-1, 1:-1], cv2.cvtColor(raw, cv2.COLOR_BayerRGGB2RGB)[1:-1, 1:-1]
    )
