"""How images form: `camera`, `lens`, `sample`, `quantise` and `colour`."""

from typing import Annotated

import numpy as np

from tuiyan.core.errors import in_range
from tuiyan.core.language import Language, say
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.vision.options import IMAGE, LAB_SIZE, SAVE, SIZE, drag_slider, run_over
from tuiyan.vision import examples, sensors
from tuiyan.vision.explain.optics import explain_camera, explain_lens
from tuiyan.vision.explain.sensors import explain_colour, explain_quantising, explain_sampling
from tuiyan.vision.optics import Camera, thin_lens

FOCAL, YAW, PITCH = About(say("Focal length"), per_side=True), About(say("Turn right (°)")), About(say("Tilt up (°)"))


def camera(
    points: Annotated[
        str, About(say("Points"), say("X Y Z for each, with ; between."), positional=True)
    ] = "-3 -2.5 9; -3 -2.5 20",
    *,
    focal_length: Annotated[float, FOCAL] = 24,
    position: Annotated[str, About(say("The camera's place"), per_side=True)] = "0 0 0",
    yaw: Annotated[float, YAW] = 0,
    pitch: Annotated[float, PITCH] = 0,
    roll: Annotated[float, About(say("Roll (°)"), advanced=True)] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    eye = Camera.at(position, yaw, pitch, roll, focal_length)
    sliders = (
        ("focal_length", FOCAL.label, focal_length, 8, 100),
        ("yaw", YAW.label, yaw, -60, 60),
        ("pitch", PITCH.label, pitch, -45, 45),
    )
    result = {"points": eye.project(points), "vanishing_points": eye.vanishing_points(np.eye(3))}
    return Report(result, explain_camera(eye, as_array(points, "points", 2), sliders))


def lens(
    *,
    focal_length: Annotated[float, FOCAL] = 50,
    distance: Annotated[float, About(say("Object's distance"), per_side=True)] = 150,
    sensor: Annotated[float, About(say("Sensor's distance"))] = 100,
    aperture: Annotated[float, About(say("Aperture"), say("Its diameter."))] = 30,
    record: bool = False,
    language: Language = "en",
) -> Report:
    found = thin_lens(focal_length, distance, aperture, sensor)
    return Report(found, explain_lens(focal_length, distance, aperture, sensor, found))


def sample(
    image: Annotated[PathOrSource | None, IMAGE] = None,
    *,
    step: Annotated[
        int, About(say("Sampling step"), say("One pixel in so many is kept, each way."), per_side=True)
    ] = 4,
    period: Annotated[float, About(say("Period of the wave in the chart"), advanced=True)] = 5,
    size: Annotated[int | None, SIZE] = None,
    save: Annotated[str | None, SAVE] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    in_range("period", period, 0.5, 10**4)
    given, smoothed, told = run_over(
        image, None, size, save, lambda each: (sensors.subsample(each, step), {}), examples.rings()
    )
    working = explain_sampling(given, step, sensors.subsample(given, step, False), smoothed, period)
    working.answer += told
    return Report({"shape": smoothed.shape, "alias_frequency": abs(sensors.alias(1 / period, 1 / step))}, working)


def quantise(
    image: Annotated[PathOrSource | None, IMAGE] = None,
    *,
    bits: Annotated[int, About(say("Bits"), per_side=True)] = 2,
    size: Annotated[int | None, SIZE] = None,
    save: Annotated[str | None, SAVE] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    given, found, told = run_over(image, None, size, save, lambda each: (sensors.quantise(each, bits), {}))
    working = explain_quantising(given, bits, ratio := sensors.psnr(given, found))
    working.answer += told
    return Report({"levels": 2**bits, "psnr": ratio}, working)


def colour(
    image: Annotated[PathOrSource | None, IMAGE] = None,
    *,
    size: Annotated[int | None, SIZE] = None,
    save: Annotated[str | None, SAVE] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    given, found, told = run_over(image, None, size, save, lambda each: (sensors.demosaic(sensors.mosaic(each)), {}))
    working = explain_colour(given, sensors.mosaic(given), found, ratio := sensors.psnr(given, found))
    working.answer += told
    return Report({"psnr": ratio}, working)


CAMERA = Lesson(
    camera,
    title=say("The pinhole camera"),
    summary=say("Project a scene, and find its vanishing points."),
    idea=say(
        "Light goes straight through the pinhole, so a point's place in the image is its place in "
        "the world, divided by its depth."
    ),
    to_try=say("Drag the sliders. Which of them gives a second vanishing point? Does moving the camera move any?"),
    edit=drag_slider,
    rival={"focal_length": "48", "position": "0 0 -9"},
)
LENS = Lesson(
    lens,
    title=say("The thin lens"),
    summary=say("Find where the image forms, and how blurred it is on the sensor."),
    idea=say("A lens gathers far more light than a pinhole. The price is that only one distance is in focus."),
    to_try=say("Drag the sensor until the image is sharp. Then move the object, and see what a smaller aperture does."),
    edit=drag_slider,
    rival={"distance": "30"},
)
SAMPLE = Lesson(
    sample,
    title=say("Sampling and aliasing"),
    summary=say("Shrink an image, with and without smoothing it first."),
    idea=say("Detail finer than two samples does not just vanish. It comes back as a pattern that was never there."),
    to_try=say("Drag the step, and count the false rings. Then try a photograph of a striped shirt."),
    edit=drag_slider,
    rival={"step": "2"},
)
QUANTISE = Lesson(
    quantise,
    title=say("Quantisation"),
    summary=say("Store an image in fewer bits."),
    idea=say("Each bit halves the rounding error, which is worth about 6 dB."),
    to_try=say("Drag the bits. Where do false contours appear first: in the sky, or in the trees?"),
    example=lambda language: LAB_SIZE,
    edit=drag_slider,
    rival={"bits": "4"},
)
COLOUR = Lesson(
    colour,
    title=say("Colour and the Bayer mosaic"),
    summary=say("Split an image into its channels, and see how a sensor measures them."),
    idea=say("A camera measures one colour at each pixel, and guesses the other two."),
    to_try=say("Look along the sharp edges, once it is filled in. Where do the false colours come from?"),
    example=lambda language: LAB_SIZE,
)
