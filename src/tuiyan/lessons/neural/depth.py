"""What hidden layers do: `playground`, `collapse` and `vanish`."""

from typing import Annotated, Any, get_args

from tuiyan.core.errors import InputError, one_of, whole_number
from tuiyan.core.language import Language, say
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import BRUSH, SEED, Brush
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.neural.by_hand import WEIGHTS
from tuiyan.lessons.neural.options import ACTIVATION, EPOCHS, HIDDEN, INPUTS, RATE
from tuiyan.neural import examples
from tuiyan.neural.backpropagation import check_shapes, read_layers
from tuiyan.neural.depth import Design, collapsed, gradient_sizes
from tuiyan.neural.explain.depth import explain_collapse, explain_vanishing
from tuiyan.neural.neurons import Name, activation_name

PATTERN = About(
    say("Pattern"), titles={"circle": say("Circle"), "xor": say("XOR"), "spiral": say("Spiral")}, resets=("table",)
)
POINTS = About(
    say("Points"),
    say("In place of the pattern: two columns of numbers, and the class."),
    positional=True,
    advanced=True,
)
LAYERS = "1 0.5; -0.5 1 | 1 -1; 0 1; 0.5 0.5 | 0.5 1 0.5; 1 0 -0.5"


def _points(table: PathOrSource | None, pattern: examples.Pattern) -> Any:
    from tuiyan.lessons.learn.points import Points

    return Points(
        table or Source.from_text(examples.points(one_of("pattern", pattern, get_args(examples.Pattern)))),
        2,
        "classification",
    )


def playground(
    table: Annotated[PathOrSource | None, POINTS] = None,
    *,
    pattern: Annotated[examples.Pattern, PATTERN] = "circle",
    hidden: Annotated[str, HIDDEN] = "4",
    activation: Annotated[Name, ACTIVATION] = "tanh",
    rate: Annotated[float, RATE] = 0.03,
    epochs: Annotated[int, EPOCHS] = 200,
    brush: Annotated[Brush, BRUSH] = "1",
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    from tuiyan.neural.explain.mlp import explain_playground
    from tuiyan.neural.mlp import MLPClassifier, layer_sizes

    points, sizes = _points(table, pattern), [] if hidden.strip() == "0" else layer_sizes(hidden, "hidden")
    if len(sizes) > 8 or max(sizes, default=0) > 100:
        raise InputError(say("The playground takes up to 8 layers of up to 100 neurons."), "hidden")
    model = MLPClassifier(
        hidden_layer_sizes=sizes,
        activation=activation,
        learning_rate_init=rate,
        max_iter=whole_number("epochs", epochs, 1),
        n_iter_no_change=epochs,
        batch_size=max(40, len(points.X) // 10),
        random_state=whole_number("seed", seed),
        standardize=True,
        record=True,
    ).fit(points.X, points.y)
    working = explain_playground(model, points.names[:2], points.X, points.y)
    working.answer += points.notes
    return Report({"score": model.score(points.X, points.y), "losses": model.loss_curve_}, working)


def _place(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    points, brush = _points(values.get("table"), values.get("pattern", "circle")), values.get("brush", "1")
    return points.edited(edit, points.label(brush, language), brush == "erase")


def collapse(
    *,
    weights: Annotated[str, WEIGHTS] = LAYERS,
    inputs: Annotated[str, INPUTS] = "1, -2",
    activation: Annotated[Name, ACTIVATION] = "identity",
    record: bool = False,
    language: Language = "en",
) -> Report:
    x, matrices = as_array(inputs, "inputs", 1), read_layers(weights, "weights", 2)
    check_shapes(len(x), matrices, None, len(matrices[-1]))
    if len(matrices) > 20 or max(abs(each).max() for each in (x, *matrices)) > 1e6:
        raise InputError(say("This is too large to work by hand."), "weights")
    return Report({"matrix": collapsed(matrices)[-1]}, explain_collapse(matrices, x, activation_name(activation)))


def vanish(
    *,
    depth: Annotated[int, About(say("Number of layers"))] = 12,
    width: Annotated[int, About(say("Neurons in a layer"))] = 50,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    sizes = {design: gradient_sizes(design, depth, width, seed) for design in get_args(Design)}
    return Report(sizes, explain_vanishing(sizes))


PLAYGROUND = Lesson(
    playground,
    title=say("Playground"),
    summary=say("Watch the hidden units and the boundary as a small network trains."),
    idea=say("Each neuron of the first layer draws one line. The layers after it join those lines into a shape."),
    to_try=say("Can two neurons enclose the circle? Can three? What does the spiral need?"),
    example=lambda language: {"pattern": "circle", "hidden": "4"},
    edit=_place,
    rival={"activation": "relu"},
)
COLLAPSE = Lesson(
    collapse,
    title=say("A deep linear network"),
    summary=say("Without activations, many layers collapse to one matrix."),
    idea=say("A matrix can stretch and turn a grid, but not bend it. Nor can any number of matrices in a row."),
    to_try=say("Step through the layers. Then choose tanh, and watch the grid."),
    example=lambda language: {"weights": LAYERS, "inputs": "1, -2"},
    rival={"activation": "tanh"},
)
VANISH = Lesson(
    vanish,
    title=say("Vanishing gradients"),
    summary=say("The gradient layer by layer: under sigmoids, ReLU and skips."),
    idea=say(
        "Going back through a layer multiplies the gradient by that layer's slope. Many small "
        "factors leave the first layers nothing to learn from."
    ),
    to_try=say("Double the layers. What happens to the exponent under sigmoids?"),
    example=lambda language: {"depth": "12"},
)
