"""Vision. The manual is `docs/vision.md`. Names are imported when first used."""

from typing import TYPE_CHECKING

from tuiyan.core.lazy import lazily

if TYPE_CHECKING:
    from tuiyan.vision.boxes import iou as iou
    from tuiyan.vision.boxes import precision_recall as precision_recall
    from tuiyan.vision.boxes import suppress as suppress
    from tuiyan.vision.detection import Detector as Detector
    from tuiyan.vision.detection import load as load
    from tuiyan.vision.detection import train_detector as train_detector
    from tuiyan.vision.edges import canny as canny
    from tuiyan.vision.edges import canny_stages as canny_stages
    from tuiyan.vision.filters import box as box
    from tuiyan.vision.filters import convolve as convolve
    from tuiyan.vision.filters import correlate as correlate
    from tuiyan.vision.filters import gaussian as gaussian
    from tuiyan.vision.filters import median as median
    from tuiyan.vision.filters import sharpen as sharpen
    from tuiyan.vision.optics import Camera as Camera
    from tuiyan.vision.optics import thin_lens as thin_lens
    from tuiyan.vision.pictures import read_image as read_image
    from tuiyan.vision.pictures import write_image as write_image
    from tuiyan.vision.sensors import demosaic as demosaic
    from tuiyan.vision.sensors import mosaic as mosaic
    from tuiyan.vision.sensors import quantise as quantise
    from tuiyan.vision.sensors import subsample as subsample
    from tuiyan.vision.slopes import gradient as gradient
    from tuiyan.vision.slopes import laplacian_of_gaussian as laplacian_of_gaussian

_HOMES = {
    ".boxes": "iou precision_recall suppress",
    ".detection": "Detector load train_detector",
    ".edges": "canny canny_stages",
    ".filters": "box convolve correlate gaussian median sharpen",
    ".optics": "Camera thin_lens",
    ".pictures": "read_image write_image",
    ".sensors": "demosaic mosaic quantise subsample",
    ".slopes": "gradient laplacian_of_gaussian",
}
__getattr__, __dir__ = lazily(__name__, _HOMES)
