"""Vision: `python benchmarks/vision.py [section …]`."""

# ruff: noqa: B023 (each closure is used up within its own turn of the loop)
import os
import re
import tracemalloc

import cv2
import numpy as np
from harness import DATA, duration, main, race, show
from scipy import ndimage
from skimage import feature

from tuiyan import vision
from tuiyan.files import Source
from tuiyan.vision.filters import KERNELS
from tuiyan.vision.pictures import grey, pictures_in

PHOTOS = sorted((DATA / "images/bsds500").glob("*.jpg"))
SIZES = ((256, 256), (1080, 1920), (4000, 6000))


def cases():
    """Photographs tiled at their own size, so that a large image is as thick with edges as a small one."""
    strip = np.hstack([grey(vision.read_image(path))[:321, :321] for path in PHOTOS])
    for threads in sorted({1, int(os.environ.get("TUIYAN_THREADS", os.cpu_count()))}):
        cv2.setNumThreads(threads)
        for height, width in SIZES:
            yield (
                f"{width}x{height}, {threads} threads",
                np.tile(strip, (13, 2))[:height, :width].copy(),
                threads,
                300 if width < 300 else 9,
            )


def edges():
    """Canny with its blur: σ 1.4, thresholds 20 and 60"""
    for name, image, threads, rounds in cases():
        ours = {"tuiyan": lambda: vision.canny(image, 1.4, 20, 60, threads=threads)}
        show(
            name,
            race(
                ours | {"OpenCV": lambda: cv2.Canny(cv2.GaussianBlur(image, (0, 0), 1.4), 20, 60, L2gradient=True)},
                rounds,
            )[0],
        )
        if threads == 1:
            show("  scikit-image", race(ours | {"scikit-image": lambda: feature.canny(image, 1.4, 20, 60)}, 3, 1)[0])
    tracemalloc.start()
    ours["tuiyan"]()
    print(f"peak memory, with the result: {tracemalloc.get_traced_memory()[1] / image.nbytes:.2f} times the image")


def filters():
    """8-bit input; the Gaussian gives 8 bits, and the others 32-bit floats"""
    kernel = np.random.default_rng(0).normal(size=(5, 5))
    for name, image, threads, rounds in cases():
        contests = {
            "Gaussian": (
                lambda: vision.gaussian(image, 2, 6, keep_type=True, threads=threads),
                lambda: cv2.GaussianBlur(image, (13, 13), 2),
                lambda: ndimage.gaussian_filter(image, 2, radius=6),
            ),
            "Sobel": (
                lambda: vision.correlate(image, KERNELS["sobel"], threads=threads),
                lambda: cv2.Sobel(image, cv2.CV_32F, 1, 0),
                lambda: ndimage.sobel(image, output=np.float32),
            ),
            "5x5": (
                lambda: vision.correlate(image, kernel, threads=threads),
                lambda: cv2.filter2D(image, cv2.CV_32F, kernel),
                lambda: ndimage.correlate(image, kernel, np.float32),
            ),
        }
        for kind, (ours, opencv, scipy) in contests.items():
            show(f"{kind} {name}", times := race({"tuiyan": ours, "OpenCV": opencv}, rounds)[0])
            if threads == 1:
                show("  SciPy", {"tuiyan": times["tuiyan"]} | race({"SciPy": scipy}, 2)[0])


def cars():
    """the UIUC scenes, by their own rule: a hit is within a quarter of the window's size"""
    folder = DATA / "images/uiuc-cars"
    rows = [
        re.findall(r"\((-?\d+),(-?\d+)\)", line)
        for line in (folder / "trueLocations.txt").read_text().splitlines()
        if line.strip()
    ]
    right = [np.array([(x, y, 100, 40) for y, x in row], float) for row in rows]
    scenes = sorted(
        pictures_in(Source.open(folder / "test.zip")), key=lambda each: int(re.findall(r"\d+", each.name)[-1])
    )

    def closeness(box, others):
        return -np.hypot(*((box[:2] + box[2:4] / 2 - others[:, :2] - (50, 20)) / (25, 10)).T)

    for seed in range(int(os.environ.get("TUIYAN_SEEDS", 3))):
        found = vision.train_detector(folder / "train.zip", seed=seed)
        curve = vision.precision_recall([found.model.detect(each, 0.05) for each in scenes], right, closeness, -1)
        _, precision, recall = curve[curve[:, 0] >= 0.9][-1]
        print(f"recall at 95% precision: {curve[curve[:, 1] >= 0.95, 2].max():.1%}; {duration(found.history.seconds)}")
        print(f"  at the default threshold: precision {precision:.1%}, recall {recall:.1%}", flush=True)


if __name__ == "__main__":
    main([edges, filters, cars])
