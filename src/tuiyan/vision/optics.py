"""How a scene becomes an image: the pinhole camera and the thin lens."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, in_range
from tuiyan.core.language import say
from tuiyan.files.matrices import as_array


def _triples(points: Any, name: str) -> np.ndarray:
    if (array := as_array(points, name, 2)).shape[1] != 3:
        raise InputError(say("Each point needs three numbers: X, Y and Z."), name)
    return array


@dataclass(frozen=True, eq=False)
class Camera:
    """A pinhole camera. As in OpenCV, x is to the right, y is down and z is ahead. A point P of the world is at R P + t
    for the camera.
    """

    focal_length: float = 1.0
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))
    translation: np.ndarray = field(default_factory=lambda: np.zeros(3))
    centre: tuple[float, float] = (0, 0)

    @classmethod
    def at(
        cls,
        position: Any = (0, 0, 0),
        yaw: float = 0,
        pitch: float = 0,
        roll: float = 0,
        focal_length: float = 1,
        centre: tuple[float, float] = (0, 0),
    ) -> "Camera":
        """A camera at a position. Angles are in degrees: turned to the right, then tilted up, then rolled clockwise."""
        from scipy.spatial.transform import Rotation

        angles = [in_range(name, angle, -360, 360) for name, angle in (("yaw", yaw), ("pitch", pitch), ("roll", roll))]
        rotation = Rotation.from_euler("YXZ", angles, degrees=True).as_matrix().T
        return cls(
            in_range("focal_length", focal_length, 1e-9, 1e9),
            rotation,
            -rotation @ _triples(position, "position")[0],
            centre,
        )

    def view(self, points: Any) -> np.ndarray:
        """Rows of X, Y and Z in the world, as the camera has them."""
        return _triples(points, "points") @ np.transpose(self.rotation) + np.ravel(self.translation)

    def project(self, points: Any) -> np.ndarray:
        """The x and y in the image of each row of X, Y and Z. NaN for a point that is not in front of the camera."""
        return self.flatten(self.view(points))

    def flatten(self, seen: np.ndarray) -> np.ndarray:
        """Points that are in the camera's frame already, divided by their depth."""
        depths = np.where(seen[:, 2:] > 1e-12, seen[:, 2:], np.nan)
        return self.focal_length * seen[:, :2] / depths + self.centre

    def vanishing_points(self, directions: Any) -> np.ndarray:
        """Where lines of each direction meet. NaN for those parallel to the image, which stay parallel."""
        seen = _triples(directions, "directions") @ np.transpose(self.rotation)
        return self.flatten(seen * np.sign(seen[:, 2:]))


@dataclass(frozen=True)
class Focused:
    image_distance: float  # Negative for a virtual image, on the object's side.
    magnification: float  # Negative if it is upside down.
    blur: float | None  # The diameter of a point's image on the sensor.


def thin_lens(focal_length: float, distance: float, aperture: float = 0, sensor: float | None = None) -> Focused:
    """Where the image forms, by 1/f = 1/u + 1/v: its `image_distance` (negative if it is virtual) and `magnification`
    (negative if it is upside down). With the `sensor`'s distance and the `aperture`'s diameter, also the diameter of a
    point's `blur`. A diverging lens has a negative focal length.
    """
    in_range("focal_length", abs(in_range("focal_length", focal_length, -1e12, 1e12)), 1e-9)
    power = 1 / focal_length - 1 / in_range("distance", distance, 1e-9, 1e15)
    image = 1 / power if power else math.inf
    blur = (
        None
        if sensor is None
        else in_range("aperture", aperture, 0, 1e12) * abs(1 - in_range("sensor", sensor, 0, 1e12) * power)
    )
    return Focused(image, -image / distance, blur)
