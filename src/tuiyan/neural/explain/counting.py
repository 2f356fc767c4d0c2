"""The working of a count, layer by layer."""

from tuiyan.core.language import say
from tuiyan.neural.counting import Counted, written
from tuiyan.working import Table, Working
from tuiyan.working.scenes import Bars

MOST_BARS = 24


def explain(found: Counted) -> Working:
    working = Working(say("Counting a network"))
    working.conventions = [
        say("n is neurons, p parameters and c connections. A bias counts as a connection."),
        say("Shapes are rows × columns × maps. The input is left out of the totals."),
    ]
    largest = sorted(range(1, len(found.layers)), key=lambda n: -found.layers[n].parameters)[:MOST_BARS]
    for title, column in ((say("Parameters"), "parameters"), (say("Connections"), "connections")):
        bars = working.add_scene(Bars(title))
        for layer in (found.layers[n] for n in sorted(largest)):
            bars.add(layer.name, getattr(layer, column), f"{getattr(layer, column):,}")
    for layer in found.layers:
        working.add_step(say("{layer} gives {shape}.", layer=layer.name, shape=written(layer.shape)), *layer.formulas)
    rows = [[layer.name, written(layer.shape), *(f"{each:,}" for each in layer[2:5])] for layer in found.layers]
    total = say(
        "In all: {neurons:,} neurons, {parameters:,} parameters and {connections:,} connections.",
        neurons=found.neurons,
        parameters=found.parameters,
        connections=found.connections,
    )
    working.add_step(total)
    working.answer = [
        total,
        Table(say("Layers"), [say("Layer"), say("Shape"), say("Neurons"), say("Parameters"), say("Connections")], rows),
    ]
    return working
