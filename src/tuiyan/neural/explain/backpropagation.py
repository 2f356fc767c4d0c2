"""The working of backpropagation, neuron by neuron; and of an expression's graph, node by node."""

import numpy as np

from tuiyan.core.errors import InputError
from tuiyan.core.language import listing, number, say
from tuiyan.neural.autodiff import Tensor
from tuiyan.neural.backpropagation import Pass
from tuiyan.neural.explain.picture import MOST_DRAWN, PLACES, Neurons, figure, indexed, vector, weighted_sum
from tuiyan.neural.neurons import ACTIVATIONS
from tuiyan.working import Formula, Table, Working, formula
from tuiyan.working.figures import summed, term
from tuiyan.working.scenes import Graph

LEGEND = (("open", say("forward")), ("current", say("backward")), ("path", say("updated")))
MOST_NODES = 80


def _t(value: float) -> Formula:
    return term(value, PLACES)


def explain(x: np.ndarray, t: np.ndarray, loss: str, rate: float, found: Pass) -> Working:
    layers, working = found.layers, Working(say("Backpropagation"))
    letters = [("hgfedc" * 40)[n] for n in range(len(layers) - 1)]
    names = [
        indexed("x", len(x)),
        *(indexed(letter, len(layer.nets)) for letter, layer in zip([*letters, "y"], layers, strict=True)),
    ]
    values = [x, *(layer.outputs for layer in layers)]
    working.conventions = [
        say(
            "δ is ∂L/∂z, where z is a neuron's net input. A weight moves by −η × δ × its input, with η = {rate}.",
            rate=rate,
        ),
        say("Every δ uses the old weights. Figures are shown to four places, but kept in full."),
    ]
    picture = Neurons(working, names, LEGEND)
    picture.let_edit()
    for n, layer in enumerate(layers, 1):
        picture.weights(n, layer.weights, layer.biases)
    for k, value in enumerate(x):
        picture.value(0, k, value)
    table, rows = working.add_table(say("Neurons"), [say("Neuron"), "z", "a", "δ"]), {}
    for n, layer in enumerate(layers, 1):
        for j, name in enumerate(names[n][:MOST_DRAWN]):
            net = formula(
                "z = ? = ?",
                weighted_sum(layer.weights[j], values[n - 1], None if layer.biases is None else layer.biases[j]),
                figure(layer.nets[j]),
            )
            written = (
                r"\frac{e^z}{\sum_k e^{z_k}}"
                if layer.activation == "softmax"
                else ACTIVATIONS[layer.activation].written
            )
            working.add_step(
                say("Forward to {neuron}.", neuron=name),
                net,
                formula(f"? = {written} = ?", name, figure(layer.outputs[j])),
            )
            picture.light(n, j)
            picture.value(n, j, layer.outputs[j])
            rows[n, j] = len(table.rows)
            table.add_row([name, figure(layer.nets[j]), figure(layer.outputs[j]), ""])
    working.add_step(say("The loss."), _loss(loss, values[-1], t, found.loss))
    picture.light()
    for n in range(len(layers), 0, -1):
        for j, name in enumerate(names[n][:MOST_DRAWN]):
            working.add_step(say("Back to {neuron}.", neuron=name), *_delta(found, n, j, t, loss))
            picture.light(n, j, "current", onward=True)
            picture.note(n, j, f"δ = {number(figure(layers[n - 1].deltas[j]))}")
            table.set(rows[n, j], 3, figure(layers[n - 1].deltas[j]))
    changes = []
    for n, layer in reversed(list(enumerate(layers, 1))):
        for j, name in enumerate(names[n]):
            links = [
                (source, values[n - 1][i], layer.weights[j, i], layer.new_weights[j, i])
                for i, source in enumerate(names[n - 1])
            ]
            if layer.biases is not None and layer.new_biases is not None:
                links.append(("b", 1, layer.biases[j], layer.new_biases[j]))
            changes += [
                [f"{source} → {name}", figure(old), figure(layer.deltas[j] * a), figure(new)]
                for source, a, old, new in links
            ]
            if j < MOST_DRAWN:
                sums = [
                    formula(
                        r"?: \ ? - ? \times ? \times ? = ?",
                        f"{source} → {name}",
                        figure(old),
                        rate,
                        _t(layer.deltas[j]),
                        _t(a),
                        figure(new),
                    )
                    for source, a, old, new in links[:MOST_DRAWN]
                ]
                working.add_step(say("Update the weights into {neuron}.", neuron=name), *sums)
                picture.light(n, j, "path")
                picture.weights(
                    n, layer.new_weights[: j + 1], None if layer.new_biases is None else layer.new_biases[: j + 1]
                )
    summary = say(
        "The output is {y}, and the loss {loss}. With the new weights the loss is {new}.",
        y=vector(values[-1]) if len(t) > 1 else figure(values[-1][0]),
        loss=figure(found.loss),
        new=figure(found.new_loss),
    )
    working.add_step(summary)
    picture.light()
    working.answer = [
        summary,
        Table(say("Weights"), [say("Weight"), say("Old"), say("Gradient"), say("New")], changes[:400]),
    ]
    return working


def _loss(loss: str, y: np.ndarray, t: np.ndarray, value: float) -> Formula:
    if loss == "cross-entropy":
        pairs = zip(t, y, strict=True) if len(t) > 1 else [(t[0], y[0]), (1 - t[0], 1 - y[0])]
        return formula(
            (r"L = -\sum t \ln y" if len(t) > 1 else r"L = -[t \ln y + (1 - t) \ln(1 - y)]") + " = -(?) = ?",
            summed([formula(r"? \times \ln ?", figure(a), figure(b)) for a, b in pairs if a]),
            figure(value),
        )
    squares = summed([formula("(? - ?)^2", figure(a), _t(b)) for a, b in zip(y, t, strict=True)])
    return formula(r"L = \frac{1}{2} [?] = ?" if loss == "half-squared" else "L = ? = ?", squares, figure(value))


def _delta(found: Pass, n: int, j: int, t: np.ndarray, loss: str) -> list[Formula]:
    layer = found.layers[n - 1]
    a, delta, is_last = layer.outputs[j], figure(layer.deltas[j]), n == len(found.layers)
    if is_last and loss == "cross-entropy":
        return [formula(r"\delta = y - t = ? - ? = ?", figure(a), _t(t[j]), delta)]
    activation = ACTIVATIONS[layer.activation]
    slope, twice = figure(activation.slope(layer.nets[j], a)), "2 " * (loss == "squared")
    put_in = formula(r"? \times (1 - ?) = ?", figure(a), figure(a), slope) if layer.activation == "sigmoid" else slope
    own = formula(f"f'(z) = {activation.slope_written} = ?", put_in)
    if is_last:
        return [
            own,
            formula(rf"\delta = {twice}(y - t) f'(z) = {twice}(? - ?) \times ? = ?", figure(a), _t(t[j]), slope, delta),
        ]
    above = found.layers[n]
    return [
        own,
        formula(
            r"\delta = (\sum w \delta) f'(z) = (?) \times ? = ?",
            weighted_sum(above.weights[:, j], above.deltas),
            slope,
            delta,
        ),
    ]


def explain_graph(result: Tensor) -> Working:
    """After its `backward`. An array is shown by its shape."""
    nodes, working = result.history(), Working(say("A computational graph"))
    if len(nodes) > MOST_NODES:
        raise InputError(say("A graph of more than {most} nodes is too large to draw.", most=MOST_NODES))
    working.conventions = [say("Each node shows its value and, after a bar, the derivative of the result by it.")]

    def shown(value: np.ndarray) -> str:
        return number(figure(value.item())) if value.size == 1 else f"[{'×'.join(map(str, value.shape))}]"

    inner = [node for node in nodes if node.links]
    names = {node: node.name or shown(node.value) for node in nodes} | dict(
        zip(inner, [*indexed("v", len(inner) + 1)[: len(inner) - 1], "f"], strict=False)
    )
    graph = working.add_scene(Graph(say("Graph"), True, _places(nodes), LEGEND[:2]))
    items = {
        node: graph.add_node(
            f"{names[node]}: {node.name}" if node.links else names[node],
            None if node.links or node.is_constant else shown(node.value),
        )
        for node in nodes
    }
    edges = {
        (source, node): graph.add_edge(nodes.index(source), nodes.index(node))
        for node in nodes
        for source, _ in node.links
    }
    working.add_step(say("Each operation becomes a node."))
    for node in inner:
        template = (
            f"? {node.name} ?"
            if len(node.links) == 2 and len(node.name) == 1
            else f"{node.name}({', '.join('?' * len(node.links))})"
        )
        sources = [source for source, _ in node.links]
        spelled, put_in = (
            template.replace("?", "{}").format(*(f"({t})" if t[0] == "-" and template[0] == "?" else t for t in texts))
            for texts in ([names[each] for each in sources], [shown(each.value) for each in sources])
        )
        working.add_step(
            say("Forward to {neuron}.", neuron=names[node]),
            formula("? = ? = ? = ?", names[node], spelled, put_in, shown(node.value)),
        )
        items[node].set("open", note=shown(node.value))
    for node in (each for each in reversed(nodes) if not each.is_constant):
        uses = [(user, pull) for user in inner for source, pull in user.links if source is node]
        chain = [
            formula(
                r"\frac{\partial f}{\partial ?} \frac{\partial ?}{\partial ?}", names[user], names[user], names[node]
            )
            for user, _ in uses
        ]
        put = [
            formula(r"? \times ?", _t(user.grad.item()), _t(pull(np.ones_like(user.value)).item()))
            for user, pull in uses
            if node.value.size == user.value.size == 1
        ]
        sides = [summed(each) for each in (chain, put if len(put) == len(uses) else []) if each]
        working.add_step(
            say("Back to {neuron}.", neuron=names[node]),
            formula(
                r"\frac{\partial f}{\partial ?}" + " = ?" * (len(sides) + 1), names[node], *sides, shown(node.grad)
            ),
        )
        items[node].set("current", note=f"{shown(node.value)} | {shown(node.grad)}")
        for user, _ in uses:
            edges[node, user].set("current")
    slopes = [f"∂f/∂{names[node]} = {shown(node.grad)}" for node in nodes if not node.links and not node.is_constant]
    working.answer = [say("The result is {value}.", value=shown(result.value)), listing(slopes)]
    return working


def _places(nodes: list[Tensor]) -> np.ndarray:
    """An input stands just left of its first use, in a row of its own."""
    columns, rows, taken = {nodes[-1]: 0}, dict[Tensor, float](), set[tuple[int, float]]()
    for node in reversed(nodes):
        for source, _ in node.links:
            columns[source] = min(columns.get(source, 0), columns[node] - 1)
    for node in nodes:
        above = [rows[source] for source, _ in node.links]
        rows[node] = sum(above) / len(above) if above else max(rows.values(), default=-1) + 1
        while any(column == columns[node] and abs(row - rows[node]) < 0.9 for column, row in taken):
            rows[node] += 1
        taken.add((columns[node], rows[node]))
    return np.array([(1.8 * columns[node], rows[node]) for node in nodes], float)
