"""The workings of the pinhole camera and the thin lens."""

import itertools
import math
from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.neural.explain.picture import vector
from tuiyan.vision.optics import Camera, Focused
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import short, term
from tuiyan.working.palette import series
from tuiyan.working.scenes import Canvas
from tuiyan.working.scenes.drawing import arrow, inside
from tuiyan.working.scenes.sliders import add_sliders

WIDTH, HEIGHT, SENSOR, NEAR = 660, 380, 36, 0.05  # The sensor's width is in millimetres.


def _street() -> np.ndarray:
    """Edges of a road and some houses, as pairs of points."""
    edges: list[Any] = [[(x, 1.5, 1), (x, 1.5, 300)] for x in (-2, 2)]
    for sides in (((-7, -3), (-2.5, 1.5), (9, 14)), ((-7, -3), (-2.5, 1.5), (20, 25)), ((3, 6), (-4, 1.5), (13, 18))):
        pairs = itertools.combinations(itertools.product(*sides), 2)
        edges += [[a, b] for a, b in pairs if np.count_nonzero(np.subtract(a, b)) == 1]
    return np.array(edges, float)


def explain_camera(camera: Camera, points: np.ndarray, sliders: Any) -> Working:
    working = Working(
        say("The pinhole camera"),
        [
            say(
                "X is to the right, Y is down and Z is ahead. The image is drawn upright, as if in "
                "front of the pinhole, on a sensor 36 mm wide."
            )
        ],
    )
    canvas = working.add_scene(
        Canvas(say("The image"), WIDTH, HEIGHT, [(series(n), axis) for n, axis in enumerate("XYZ")])
    )
    canvas.add("box", (1, 1, WIDTH - 2, HEIGHT - 2, 0))
    add_sliders(canvas, *sliders)
    middle, scale, edges = np.array([WIDTH, HEIGHT]) / 2, WIDTH / SENSOR, _street()

    def add_lines(pairs: np.ndarray, look: str) -> Any:
        return canvas.add("segments", inside(pairs * scale + middle, [(0, WIDTH), (0, HEIGHT)]).ravel().tolist(), look)

    def flat(pairs: np.ndarray) -> np.ndarray:
        seen = inside(camera.view(pairs.reshape(-1, 3)).reshape(-1, 2, 3), [(-1e9, 1e9), (-1e9, 1e9), (NEAR, 1e9)])
        return camera.flatten(seen.reshape(-1, 3)).reshape(-1, 2, 2)

    axes = abs(edges[:, 1] - edges[:, 0]).argmax(axis=1)
    for axis in range(3):
        add_lines(flat(edges[axes == axis]), series(axis))
    table = Table(say("Points"), [say("In the world"), say("From the camera"), say("In the image")])
    for number, (point, seen, at) in enumerate(zip(points, camera.view(points), camera.project(points), strict=True)):
        table.add_row(
            [vector(point), vector(seen.round(9)), say("behind it") if np.isnan(at[0]) else vector(at.round(9))]
        )
        if number < 12:
            sums = [
                formula(
                    rf"{name} = f \frac{{{name.upper()}}}{{Z}} = ? \times \frac{{?}}{{?}} = ?",
                    camera.focal_length,
                    short(seen[n]),
                    short(seen[2]),
                    short(at[n]),
                )
                for n, name in enumerate("xy")
                if at[0] == at[0]
            ]
            working.add_step(
                say("Move the point {point} into the camera's frame, and divide by its depth.", point=vector(point)),
                formula(r"R \, (P - C) = ?", vector(seen.round(9))),
                *sums,
            )
            if (abs(at * scale) < middle).all():
                canvas.add("box", (*(at * scale + middle - 6), 12, 12, 6), "current", layer=2).appear()
    for axis, meeting in enumerate(camera.vanishing_points(np.eye(3))):
        if np.isnan(meeting[0]):
            working.add_step(say("Lines along {axis} are parallel to the image, and stay parallel.", axis="XYZ"[axis]))
            continue
        working.add_step(
            told := say(
                "Lines along {axis} meet at the vanishing point {point}.",
                axis="XYZ"[axis],
                point=vector(meeting.round(2) + 0),
            )
        )
        working.answer.append(told)
        ends = flat(edges[axes == axis])[:, 1]
        add_lines(np.stack([ends, np.broadcast_to(meeting, ends.shape)], 1), "dropped").appear()
        if (abs(meeting * scale) < middle).all():
            canvas.add("box", (*(meeting * scale + middle - 6), 12, 12, 0), series(axis), layer=2).appear()
    working.answer.append(table)
    return working


def explain_lens(focal_length: float, distance: float, aperture: float, sensor: float, found: Focused) -> Working:
    working, v = (
        Working(
            say("The thin lens"),
            [say("Distances are positive for a real object and a real image. Heights are not to scale.")],
        ),
        found.image_distance,
    )
    canvas = working.add_scene(Canvas(say("Rays"), 700, 300))
    reach = 5 * abs(focal_length)
    add_sliders(
        canvas,
        ("distance", say("Object's distance"), distance, short(reach / 50) + 0.0, short(reach) + 0.0),
        ("sensor", say("Sensor's distance"), sensor, 0.0, short(reach) + 0.0),
        ("aperture", say("Aperture"), aperture, 0.0, short(reach / 5) + 0.0),
    )
    across, tall, half = 330 / max(reach, min(distance, 4 * reach)), 45, min(600 * aperture / reach, 140)

    def add_line(points: Any, look: str) -> Any:
        places = np.array(points, float) * (across, -1) + (350, 150)
        return canvas.add(
            "segments", inside(np.stack([places[:-1], places[1:]], 1), [(0, 700), (0, 300)]).ravel().tolist(), look
        )

    def add_arrow(x: float, height: float, look: str) -> Any:
        return canvas.add(
            "line",
            arrow((350 + across * x, 150), (350 + across * x, 150 - height)),
            look if abs(across * x) < 345 and abs(height) < 150 else "hidden",
        )

    def add_ray(height: float, look: str, end: float) -> None:
        """The lens turns a ray by its height over the focal length."""
        slope = (height - tall) / distance - height / focal_length
        add_line([(-distance, tall), (0, height), (end, height + slope * end)], look).appear()
        if v < 0:
            add_line([(0, height), (v, height + slope * v)], "dropped").appear()

    add_line([(-9 * reach, 0), (9 * reach, 0)], "plain")
    canvas.add("box", (344, 150 - max(half, tall + 8), 12, 2 * max(half, tall + 8), 6), "open")
    for x in (350 - across * focal_length, 350 + across * focal_length):
        canvas.add("box", (x - 3, 147, 6, 6, 3), "wall"), canvas.add("text", (x, 166, 14), "label", "F")
    add_arrow(-distance, tall, "series0")
    working.add_step(
        say("A ray through the centre goes straight on. One parallel to the axis is bent through the focus.")
    )
    for height in (0, tall):
        add_ray(height, "series4", 9 * reach)
    kind = (
        say("The rays leave parallel: there is no image.")
        if math.isinf(v)
        else say("The image is real and upside down.")
        if v > 0
        else say("The image is virtual and upright.")
    )
    working.add_step(
        kind,
        formula(r"v = 1 / (\frac{1}{?} - \frac{1}{?}) = ?", focal_length, distance, short(v)),
        formula(r"m = -\frac{?}{?} = ?", term(v), distance, short(found.magnification)),
    )
    if math.isfinite(v):
        add_arrow(v, tall * found.magnification, "series2").appear()
    blur = say("On the sensor, a point becomes a disc {size} across.", size=short(found.blur))
    blur = (
        blur
        if (found.blur or 0) > 1e-9 * aperture
        else say("On the sensor, a point stays a point: the image is sharp.")
    )
    working.add_step(blur, formula(r"? \times |1 - ? / ?| = ?", aperture, sensor, term(v), short(found.blur)))
    add_line([(sensor, -140), (sensor, 140)], "series5").appear()
    for edge in (half, -half):
        add_ray(edge, "series3", sensor)
    working.answer += [
        kind,
        *[
            say(
                "It is {distance} from the lens, and magnified {times} times.",
                distance=short(abs(v)),
                times=short(abs(found.magnification)),
            )
        ]
        * math.isfinite(v),
        blur,
    ]
    return working
