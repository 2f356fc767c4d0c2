"""The lessons of the chapter on vision."""

from tuiyan.lessons.vision.detecting import BOXES, DETECT, boxes, detect
from tuiyan.lessons.vision.filtering import FILTER, filter
from tuiyan.lessons.vision.forming import CAMERA, COLOUR, LENS, QUANTISE, SAMPLE, camera, colour, lens, quantise, sample
from tuiyan.lessons.vision.outlining import EDGES, edges

LESSONS = [CAMERA, LENS, SAMPLE, QUANTISE, COLOUR, FILTER, EDGES, BOXES, DETECT]
__all__ = ["LESSONS", "boxes", "camera", "colour", "detect", "edges", "filter", "lens", "quantise", "sample"]
