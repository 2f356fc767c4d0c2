"""The lessons of the chapter on vision."""

from tuiyan.lessons.vision.detecting import BOXES, DETECT, boxes, detect
from tuiyan.lessons.vision.filtering import EDGES, FILTER, edges, filter
from tuiyan.lessons.vision.forming import CAMERA, COLOUR, LENS, QUANTISE, SAMPLE, camera, colour, lens, quantise, sample

LESSONS = [CAMERA, LENS, SAMPLE, QUANTISE, COLOUR, FILTER, EDGES, BOXES, DETECT]
__all__ = ["LESSONS", "boxes", "camera", "colour", "detect", "edges", "filter", "lens", "quantise", "sample"]
