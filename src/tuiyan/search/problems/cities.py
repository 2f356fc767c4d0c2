"""The bundled map: 22 cities, with an invented network of links between them."""

import csv
import dataclasses
from pathlib import Path

import numpy as np

from tuiyan.core.language import LANGUAGES, Language
from tuiyan.search.problems.geometry import Coordinates
from tuiyan.search.problems.network import Network

CITIES = Path(__file__).parent.parent / "data" / "cities.csv"


def city_map(language: Language = "zh-Hans") -> Network:
    """The bundled network of 22 Chinese cities, with names shown in `language` and understood in any.

    A link's length is the great-circle distance, rounded up to a kilometre.
    """
    cities = list(csv.DictReader(CITIES.read_text("utf-8").splitlines()))
    aliases = {city[each]: number for number, city in enumerate(cities) for each in LANGUAGES}
    coordinates = Coordinates(np.array([(city["longitude"], city["latitude"]) for city in cities], float), True)
    tails, heads = np.array([(n, aliases[to]) for n, city in enumerate(cities) for to in city["roads"].split()]).T
    names = [city[language] for city in cities]
    network = Network.from_arcs(tails, heads, np.ceil(coordinates.distances(tails, heads)), names, directed=False)
    return dataclasses.replace(network, coordinates=coordinates, aliases=aliases)
