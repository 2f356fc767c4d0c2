import json
import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, signal

from tuiyan import InputError, vision
from tuiyan.core import loops
from tuiyan.lessons import vision as lessons
from tuiyan.lessons.lesson import Edit
from tuiyan.vision import slopes
from tuiyan.vision.pictures import example, grey

borders = st.sampled_from(["reflect", "mirror", "nearest", "wrap", "constant"])
shapes = st.tuples(st.integers(1, 40), st.sampled_from([1, 2, 5, 30, 127, 128, 140]))
sides = st.tuples(st.integers(1, 6), st.integers(1, 6))


def either_way(is_compiled, function, *given, **settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loops, "INTERPRETED_STEPS", 0 if is_compiled else 10**18)
        return function(*given, **settings)


@given(shapes, sides, borders, st.sampled_from(["u1", "f8"]), st.integers(1, 3), st.tuples(*[st.booleans()] * 4))
def test_filters_are_scipy_s(shape, side, border, kind, stride, switches):
    random, (flip, is_separable, is_colour, is_compiled) = np.random.default_rng(sum(shape + side)), switches
    image = random.integers(256, size=(*shape, *[3] * is_colour)).astype(kind)
    kernel = (
        np.outer(random.normal(size=side[0]), random.normal(size=side[1])) if is_separable else random.normal(size=side)
    )
    wanted = (ndimage.convolve if flip else ndimage.correlate)(
        image.astype(float), kernel.reshape(*side, *[1] * is_colour), mode=border, cval=7
    )[::stride, ::stride]
    settings = {"border": border, "fill": 7, "stride": stride, "flip": flip}
    np.testing.assert_allclose(
        either_way(is_compiled, vision.correlate, image, kernel, **settings),
        wanted,
        atol=2e-3 if kind == "u1" else 1e-9,
    )
    if kind == "u1":
        assert (
            abs(
                either_way(is_compiled, vision.correlate, image, kernel, keep_type=True, **settings)
                - wanted.clip(0, 255)
            ).max()
            < 0.502
        )


@pytest.mark.parametrize("padding", ["valid", "full"])
def test_padding(padding):
    image, kernel = np.arange(30.0).reshape(5, 6) % 7, np.array([[1, 2, 0], [-1, 0, 3]])
    np.testing.assert_array_equal(
        vision.convolve(image, kernel, padding=padding, border="constant"), signal.convolve2d(image, kernel, padding)
    )


@given(shapes, st.integers(1, 4), borders)
def test_the_median_is_scipy_s(shape, size, border):
    image = np.random.default_rng(size).integers(256, size=shape, dtype=np.uint8)
    np.testing.assert_array_equal(
        vision.median(image, size, border=border), ndimage.median_filter(image, size, mode=border)
    )


def test_threads_change_nothing():
    image = np.tile(grey(vision.read_image(example())), (3, 2))
    np.testing.assert_allclose(
        vision.gaussian(image, 2.5, threads=3), ndimage.gaussian_filter(image.astype(float), 2.5), atol=1e-3
    )
    np.testing.assert_array_equal(vision.canny(image, threads=1), vision.canny(image, threads=5))


def test_the_exam_s_matrix(command):
    _, output, _ = command(
        "vision",
        "filter",
        "--matrix",
        "1 2 0; 0 1 3; 2 1 0",
        "--kernel",
        "2 0; 0 4 / 2",
        "--padding",
        1,
        "--stride",
        2,
        "--json",
    )
    assert json.loads(output)["output"] == [[2, 0], [4, 1]]
    assert "row 2 has 1 numbers" in command("vision", "filter", "--kernel", "1 2; 3")[2]


@given(shapes, st.integers(0, 99), st.booleans())
def test_canny_without_smoothing_is_opencv_s_exactly(shape, seed, is_compiled):
    image = cv2.blur(np.random.default_rng(seed).integers(256, size=shape, dtype=np.uint8), (3, 3))
    found = either_way(is_compiled, vision.canny, image, 0, 40.5, 150.5)
    np.testing.assert_array_equal(found, cv2.Canny(image, 40.5, 150.5, L2gradient=True) > 0)


def test_hysteresis_finishes_when_its_stack_fills():
    image = np.random.default_rng(0).integers(50, size=(300, 40), dtype=np.uint8)
    image[150, 20] = 255
    np.testing.assert_array_equal(vision.canny(image, 0, 0.5, 300.5), cv2.Canny(image, 0.5, 300.5, L2gradient=True) > 0)


def share_near(edges, others, reach):
    return np.count_nonzero(edges & ndimage.maximum_filter(others, 2 * reach + 1)) / max(edges.sum(), 1)


def test_canny_on_photographs(data):
    scores, agreements = [], []
    for path in sorted((data / "images/bsds500").glob("*.jpg")):
        image, people = (
            grey(vision.read_image(path)),
            [vision.read_image(each) > 0 for each in path.parent.glob(f"{path.stem}-edges-*")],
        )
        ours, theirs = (
            vision.canny(image, 1.4, 40, 100),
            cv2.Canny(cv2.GaussianBlur(image, (0, 0), 1.4), 40, 100, L2gradient=True) > 0,
        )
        agreements.append(min(share_near(ours, theirs, 1), share_near(theirs, ours, 1)))
        scores.append(
            [
                (share_near(each, np.any(people, 0), 2), np.mean([share_near(drawn, each, 2) for drawn in people]))
                for each in (ours, theirs, vision.canny(image))
            ]
        )
    ours, theirs, automatic = 2 / (1 / np.mean(scores, axis=0)).sum(axis=1)
    assert np.mean(agreements) > 0.97
    assert ours >= theirs
    assert automatic > theirs - 0.01


def test_automatic_thresholds_ignore_noise_and_scale():
    image = np.random.default_rng(0).normal(100, 4, (120, 120))
    image[40:80, 40:80] += 50
    found = vision.canny(image)
    assert found[38:82, 38:82].sum() == found.sum() > 140
    np.testing.assert_array_equal(vision.canny(image * 1000), found)
    assert not vision.canny(np.full((9, 9), 3.3)).any()


@pytest.mark.parametrize("method", ["canny", "sobel", "prewitt", "difference", "log"])
def test_each_method_finds_a_step(command, method):
    _, output, _ = command("vision", "edges", "--matrix", "0 0 0 9 9 9;" * 4, "--method", method, "--json", "--steps")
    assert json.loads(output)["edges"][1] in ([0, 0, 1, 0, 0, 0], [0, 0, 1, 1, 0, 0])


@pytest.mark.parametrize(
    "bad", [np.zeros(3), np.zeros((0, 3)), np.zeros((2, 2, 9)), np.full((3, 3), np.nan), None, [[1, 2], [3]]]
)
def test_what_is_no_image(bad):
    with pytest.raises(InputError):
        vision.canny(bad)


def test_one_bright_pixel_does_not_set_the_thresholds():
    lit = (dim := grey(vision.read_image(example())) // 8).copy()
    lit[5, 5] = 255
    assert vision.canny(lit).sum() == pytest.approx(vision.canny(dim).sum(), rel=0.01)


@pytest.mark.parametrize("kernel", ["1/4 [1 2 1]", "(1/4) * 1 2 1", "1 2 1 / 4", "[1, 2, 1]/4", "1/4 1/2 1/4"])
def test_kernels_as_textbooks_write_them(command, kernel):
    _, output, _ = command("vision", "filter", "--matrix", "1 2 3 4 5", "--kernel", kernel, "--json")
    assert json.loads(output)["output"] == [[2, 3, 4]]


@pytest.mark.parametrize("kernel", ["1 2 1/4", "sobel 5", "gaussian 5 1.4", "1e50 1"])
def test_doubtful_kernels_are_refused(command, kernel):
    assert command("vision", "filter", "--kernel", kernel)[0] == 2


def test_the_terminal_shows_the_whole_matrix(command):
    assert (
        "77" in command("vision", "filter", "--matrix", "1 2; 3 4; 5 77", "--kernel", "1", "--stride", 3, "--steps")[1]
    )


@pytest.mark.parametrize(("method", "sigma"), [("sobel", 0), ("difference", 1), ("log", 1.5)])
def test_edges_by_bands_are_those_of_the_whole_and_need_little_memory(monkeypatch, method, sigma):
    image = np.random.default_rng(0).integers(256, size=(3000, 100), dtype=np.uint8)
    monkeypatch.setattr(slopes, "BAND_PIXELS", image.size)
    whole, limit = slopes.steep_places(image, method, sigma)
    monkeypatch.setattr(slopes, "BAND_PIXELS", 3000)
    tracemalloc.start()
    found, peak = slopes.steep_places(image, method, sigma), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert whole.any()
    np.testing.assert_equal(found, (whole, limit))
    assert peak < 2 * image.nbytes


def test_dragging_the_low_threshold_leaves_the_high_one_until_they_meet():
    values = {"matrix": "0 0 9 9; 0 0 9 9"}
    high = lessons.edges(**values).result["high"]
    for low, wanted in ((1, high), (90, 90)):
        changes = lessons.EDGES.edit(values, Edit(["slider low 0 100 0 100"], [(low, 0)]), "en")
        assert (float(changes["low"]), float(changes["high"])) == (low, wanted)
