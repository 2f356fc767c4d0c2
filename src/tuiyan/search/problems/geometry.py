"""Where places are, and the straight-line distances between them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

EARTH_RADIUS_KM = 6371.0088  # The IUGG mean radius.


@dataclass(frozen=True, eq=False)
class Coordinates:
    points: np.ndarray  # One row a place: (x, y), or (longitude, latitude) in degrees.
    geographic: bool = False

    def distances(self, these: Any, those: Any) -> np.ndarray:
        """Between places, by number. Geographic distances are great circles, in kilometres."""
        (x1, y1), (x2, y2) = self.points[these].T, self.points[those].T
        if not self.geographic:
            return np.sqrt((x1 - x2) ** 2 + (y1 - y2) ** 2)
        x1, y1, x2, y2 = map(np.radians, (x1, y1, x2, y2))
        haversine = np.sin((y1 - y2) / 2) ** 2 + np.cos(y1) * np.cos(y2) * np.sin((x1 - x2) / 2) ** 2
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))

    def flattened(self) -> np.ndarray:
        """Points for a drawing, with north up."""
        squeeze = np.cos(np.radians(self.points[:, 1].mean())) if self.geographic else 1.0
        return self.points * (squeeze, -1)
