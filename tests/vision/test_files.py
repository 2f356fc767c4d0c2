import zipfile

import numpy as np
import pytest
from PIL import Image

from tuiyan import vision
from tuiyan.lab.uploads import Uploads

PIXELS = np.random.default_rng(0).integers(256, size=(20, 30), dtype=np.uint8)


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.png", "a.bmp", "照片.tif"):
        Image.fromarray(PIXELS).save(tmp_path / "in" / name)
    return tmp_path / "in"


def test_sixteen_bits_are_kept(command, tmp_path):
    Image.fromarray(deep := PIXELS.astype(np.uint16) * 9).save(tmp_path / "a.png")
    assert (
        command(
            "vision",
            "filter",
            tmp_path / "a.png",
            "--kernel",
            "1",
            "--save",
            tmp_path / "b.png",
            "--html",
            tmp_path / "b.html",
        )[0]
        == 0
    )
    np.testing.assert_array_equal(vision.read_image(tmp_path / "b.png"), deep)


def test_a_phone_s_photograph_is_upright(tmp_path):
    (exif := Image.Exif())[0x0112] = 6
    Image.fromarray(PIXELS).save(tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(vision.read_image(tmp_path / "a.png"), np.rot90(PIXELS, -1))


def test_a_folder_gives_a_result_for_each(command, photos, tmp_path):
    assert command("vision", "edges", photos, "--save", tmp_path / "out")[0] == 0
    assert [(vision.read_image(path) > 0).tolist() for path in (tmp_path / "out").iterdir()] == [
        vision.canny(PIXELS).tolist()
    ] * 3


def test_an_archive_cannot_write_outside(command, photos, tmp_path):
    with zipfile.ZipFile(tmp_path / "z.zip", "w") as archive:
        archive.writestr("../in/a.png", before := (photos / "a.png").read_bytes())
    assert command("vision", "edges", tmp_path / "z.zip", "--save", tmp_path / "out")[0] == 0
    assert (photos / "a.png").read_bytes() == before


@pytest.mark.parametrize(
    ("given", "saved"), [("a.png", "a.png"), ("", ""), ("", "inner"), ("", ".."), ("a.png", "b.doc")]
)
def test_no_input_is_overwritten(command, photos, given, saved):
    assert command("vision", "filter", photos / given, "--save", photos / saved)[0] == 2
    np.testing.assert_array_equal(vision.read_image(photos / "a.png"), PIXELS)


def test_a_damaged_file_is_named(command, write, photos):
    assert (
        "cut.png: This image is damaged"
        in command("vision", "edges", write((photos / "a.png").read_bytes()[:200], "cut.png"))[2]
    )


@pytest.mark.parametrize("suffix", ["png", "jpg", "gif", "bmp", "tif", "webp", "pgm"])
def test_the_lab_does_not_take_a_small_image_for_text(tmp_path, suffix):
    Image.fromarray(PIXELS).save(path := tmp_path / f"a.{suffix}")
    assert "upload" in Uploads().add(path.name, path.read_bytes())


@pytest.mark.parametrize("white", [1, 255, 65535])
def test_floats_are_written_on_their_own_scale(tmp_path, white):
    vision.write_image(tmp_path / "a.bmp", PIXELS / 255 * white)
    np.testing.assert_array_equal(vision.read_image(tmp_path / "a.bmp"), PIXELS)


def test_signed_pixels_are_not_clipped(tmp_path):
    Image.fromarray(PIXELS.astype(np.int32) * 9 - 1000).save(tmp_path / "a.tif")
    np.testing.assert_array_equal(vision.read_image(tmp_path / "a.tif"), PIXELS.astype(int) * 9 - 9 * int(PIXELS.min()))


@pytest.mark.parametrize("task", ["quantise", "sample", "filter", "edges"])
def test_a_thin_image(command, tmp_path, task):
    Image.new("L", (3000, 1)).save(tmp_path / "a.png")
    assert command("vision", task, tmp_path / "a.png", "--steps", "--size", 2000)[0] == 0


def test_a_damaged_file_does_not_stop_a_folder(command, photos, tmp_path):
    (photos / "b.jpg").write_bytes(b"no")
    assert "b.jpg" in command("vision", "edges", photos, "--save", tmp_path / "out")[1]
    assert len(list((tmp_path / "out").iterdir())) == 3
