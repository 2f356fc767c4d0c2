"""The classroom cases, and autodiff against PyTorch and finite differences."""

import itertools
import json
import re

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model
from torch import nn
from torch.nn import functional

from tuiyan import InputError, neural
from tuiyan.files.matrices import read_matrices
from tuiyan.lessons import neural as lessons
from tuiyan.lessons.lesson import Edit
from tuiyan.neural.expressions import differentiate
from tuiyan.neural.neurons import ACTIVATIONS

SEEDS = st.integers(0, 10**6)
THEIRS = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "leaky-relu": functional.leaky_relu,
    "softplus": functional.softplus,
    "identity": torch.clone,
}
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_the_three_kinds_of_neuron():
    assert neural.neuron([1, 1, 1], [0.1, 0.2, -0.3], kind="binary").output == 1
    assert neural.neuron([1, 0.5], [0.7, 0.1]).output == pytest.approx(0.6792, abs=1e-4)
    draws = [
        each
        for seed in range(50)
        for each in neural.neuron([2], [1], kind="stochastic", temperature=2, seed=seed).draws
    ]
    assert np.mean(draws) == pytest.approx(0.731, abs=0.04)


@pytest.mark.parametrize("at_zero", ["wrong", "positive", "negative"])
@pytest.mark.parametrize("outputs", [(0, 0, 0, 1), (0, 1, 1, 1), (1, 1, 1, 0)])
def test_the_perceptron_learns_and_or_and_nand(outputs, at_zero):
    found = neural.train_perceptron(SQUARE, outputs, at_zero=at_zero)
    nets = np.array(SQUARE) @ found.weights + found.bias
    assert (found.status, tuple(nets >= 0 if at_zero == "positive" else nets > 0)) == ("separated", outputs)


def test_li_hangs_example_and_xor():
    found = neural.train_perceptron([[3, 3], [4, 3], [1, 1]], [1, 1, -1], record=True)
    assert (list(found.weights), found.bias, len(found.working.tables[0].rows)) == ([1, 1], -3, 7)
    assert "not linearly separable" in str(neural.train_perceptron(SQUARE, [0, 1, 1, 0], record=True).working)


@given(SEEDS, st.sampled_from(["python", "compiled"]))
def test_the_updates_are_scikit_learns(seed, engine):
    random = np.random.default_rng(seed)
    X, y = random.integers(-5, 6, (12, 3)), np.arange(12) % 2
    found = neural.train_perceptron(X, y, epochs=4, engine=engine)
    theirs = linear_model.Perceptron(shuffle=False, max_iter=len(found.mistakes), tol=None).fit(X, y)
    assert [*found.weights, found.bias] == [*theirs.coef_[0], *theirs.intercept_]


def test_104_of_the_functions_of_three_variables_are_separable_and_all_are_met():
    circuits = [neural.boolean("".join(bits)) for bits in itertools.product("01", repeat=8)]
    assert sum(each.is_separable for each in circuits) == 104
    assert all(
        (each.predict(each.inputs) == each.outputs).all() and len(each.layers) == 2 - each.is_separable
        for each in circuits
    )


@pytest.mark.parametrize(
    ("text", "outputs"),
    [
        ("A xor B", "0110"),
        ("NAND", "1110"),
        ("A异或B", "0110"),
        ("（A 与 非 B）或 C", "01011101"),
        ("a or b and not c", "00101111"),
        ("A -> B -> C", "11111101"),
        ("x1' * x2 + 0", "0100"),
        ("AB + BC + AC", "00010111"),
        ("a'b+a(b)'", "0110"),
        ("¬(A ∧ B) ↔ 1", "1110"),
    ],
)
def test_formulas(text, outputs):
    found = neural.boolean(text, record=True)
    assert "".join(map(str, found.outputs)) == outputs
    assert ("not linearly separable" in str(found.working)) != found.is_separable


@given(st.text("AB()01 &|!^->'", max_size=12) | st.just("(" * 500) | st.just("A->" * 300 + "A"))
def test_any_formula_gives_a_network_or_an_input_error(text):
    try:
        found = neural.boolean(text)
    except InputError:
        return
    assert (found.predict(found.inputs) == found.outputs).all()


def test_a_truth_table_file(command, write):
    path = write("真值表\n甲;乙;输出\n假;假;假\n假;真;真\n真;假;真\n真;真;假\n", encoding="gbk")
    found = json.loads(command("neural", "boolean", "--table", path, "--json")[1])
    assert (found["variables"], found["outputs"]) == (["甲", "乙"], [0, 1, 1, 0])


@given(SEEDS, st.sampled_from(list(ACTIVATIONS)))
def test_gradients_are_pytorchs_and_those_of_finite_differences(seed, activation):
    random = np.random.default_rng(seed)
    arrays = [random.normal(size=shape) for shape in ((4, 3), (3, 5), (5,), (4, 1))]
    targets = np.eye(5)[random.integers(5, size=4)]

    def loss(x, w, b, c, is_ours=True):
        h = (x @ w + b).through(activation) if is_ours else THEIRS[activation](x @ w + b)
        mixed = (h * h - c / (2 + c**2)).sin() + (1 + (-h).exp()).log() - h[[0, 0, 2, 1]].cos().mean(0)
        mixed = mixed + abs(c) * c.sin().tan()
        entropy = mixed.cross_entropy(targets) if is_ours else functional.cross_entropy(mixed, torch.tensor(targets))
        return entropy + (b @ b + (w @ b).sum()) * 0.1 + ((x * 1.5).max(1) if is_ours else (x * 1.5).amax(1)).sum()

    ours, theirs = [neural.Tensor(each) for each in arrays], [torch.tensor(each, requires_grad=True) for each in arrays]
    loss(*ours).backward()
    loss(*theirs, is_ours=False).backward()
    for mine, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(mine.grad, other.grad, atol=1e-7)
    steps = [1e-7 * random.normal(size=each.shape) for each in arrays]
    up, down = (
        loss(*(neural.Tensor(a + sign * step) for a, step in zip(arrays, steps, strict=True))).value for sign in (1, -1)
    )
    assert (up - down) / 2 == pytest.approx(
        sum(np.vdot(each.grad, step) for each, step in zip(ours, steps, strict=True)), abs=1e-10
    )


def test_a_long_chain_needs_no_recursion_and_a_shared_node_adds_up():
    y = x = neural.Tensor(1.0)
    for _ in range(5000):
        y = y + x
    y.backward()
    assert x.grad == 5001


def test_expressions():
    result = differentiate("f = 2x² + ln(y) / x", {"x": 2, "y": 1})
    assert {each.name: each.grad for each in result.history() if each.name in ("x", "y")} == {"x": 8, "y": 0.5}
    for text in ("__import__('os')", "x.real", "1/(x-2)", "9^9^9^9", "q", "(" * 300, ""):
        with pytest.raises(InputError):
            differentiate(text, {"x": 2})


def test_the_worked_case_of_backpropagation():
    found = neural.backpropagate([1, 0.5], [[[0.2, -0.4], [0.7, 0.1]], [0.6, -0.3]], 1)
    hidden, output = found.layers
    figures = [*hidden.outputs, *output.outputs, found.loss, *output.gradients[0], *hidden.gradients.ravel()]
    assert np.round(figures, 4).tolist() == [
        0.5,
        0.6792,
        0.524,
        0.1133,
        -0.0594,
        -0.0806,
        -0.0178,
        -0.0089,
        0.0078,
        0.0039,
    ]


@given(
    SEEDS,
    st.sampled_from(list(ACTIVATIONS)),
    st.sampled_from(["half-squared", "squared", "cross-entropy"]),
    st.sampled_from([1, 3]),
)
def test_a_step_of_backpropagation_is_pytorchs(seed, activation, loss, outputs):
    random = np.random.default_rng(seed)
    x, t = random.normal(size=2), np.eye(outputs)[0]
    W, b = (
        [random.normal(size=shape) for shape in ((3, 2), (outputs, 3))],
        [random.normal(size=n) for n in (3, outputs)],
    )
    found = neural.backpropagate(x, W, t, b, activation=activation, loss=loss, rate=0.1, record=True)
    w1, w2, b1, b2 = parameters = [torch.tensor(each, requires_grad=True) for each in (*W, *b)]
    z, wanted = w2 @ THEIRS[activation](w1 @ torch.tensor(x) + b1) + b2, torch.tensor(t)
    entropy = functional.cross_entropy if outputs > 1 else functional.binary_cross_entropy_with_logits
    total = (
        entropy(z, wanted)
        if loss == "cross-entropy"
        else (THEIRS[activation](z) - wanted).square().sum() / (1 + (loss != "squared"))
    )
    total.backward()
    ours = [*(each.new_weights for each in found.layers), *(each.new_biases for each in found.layers)]
    for mine, other in zip(ours, parameters, strict=True):
        np.testing.assert_allclose(mine, (other - 0.1 * other.grad).detach(), atol=1e-8)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["backprop", "--weights", "1 2; 3 4 | 1 2 3"], "Layer 2 gets 2 inputs"),
        (["backprop", "--biases", "1 2 | 1 2"], "Layer 2 has 1 neuron but 2 biases"),
        (["backprop", "--target", "1 0"], "2 targets"),
        (["backprop", "--weights", "1 2; 3"], "row 2 has 1"),
        (["conv", "1 2", "--kernel", "1; 2"], "larger than the input"),
        (["conv", "--upstream", "1 2"], "3×3"),
        (["count", "input 8x8; conv 4 5x5; pool 2; conv 4 3x3"], "Layer 4"),
        (["count", "input 784; conv 4 5x5"], "Layer 2.*flat"),
        (["count", "input 8x8; cnov 4 5"], "conv"),
    ],
)
def test_mismatched_shapes_name_the_layer(command, arguments, cause):
    status, _, errors = command("neural", *arguments)
    assert status == 2
    assert re.search(cause, errors)


@pytest.mark.parametrize(
    "text", ["1 2; 3 4 | 5 6", "[[1, 2], [3, 4]], [[5, 6]]", "１，２；３，４｜５，６", "1\t2\n3\t4\n\n10/2 6"]
)
def test_matrices_as_people_type_them(text):
    assert [each.tolist() for each in read_matrices(text, "weights")] == [[[1, 2], [3, 4]], [[5, 6]]]


@given(SEEDS, st.integers(1, 3), st.integers(0, 2), st.booleans(), st.sampled_from(["convolve", "max", "average"]))
def test_convolution_and_pooling_are_pytorchs(seed, stride, padding, flip, kind):
    random = np.random.default_rng(seed)
    x, k = (torch.tensor(random.integers(-3, 4, shape) * 1.0, requires_grad=True) for shape in ((5, 6), (2, 3)))
    if kind == "convolve":
        y = functional.conv2d(x[None], (k.flip(0, 1) if flip else k)[None, None], None, stride, padding)[0] + 2
    else:
        y = (functional.max_pool2d if kind == "max" else functional.avg_pool2d)(x[None], 2, stride)[0]
    y.backward(upstream := torch.tensor(random.normal(size=y.shape)))
    shared = {"stride": stride, "upstream": upstream.numpy(), "record": seed % 4 == 0}
    if kind == "convolve":
        found = neural.convolve(x.tolist(), k.tolist(), 2, padding=padding, flip=flip, **shared)
        np.testing.assert_allclose(found.kernel_gradient, k.grad, atol=1e-9)
    else:
        found = neural.pool(x.tolist(), 2, kind, **shared)
    np.testing.assert_allclose(found.output, y.detach())
    np.testing.assert_allclose(found.input_gradient, x.grad, atol=1e-9)


def test_both_lenets_and_the_published_counts_of_others():
    layers = neural.count("lenet5").layers[1:]
    assert [each.neurons for each in layers] == [4704, 1176, 1600, 400, 120, 84]
    assert [each.parameters for each in layers] == [156, 12, 1516, 32, 48120, 10164]
    assert [each.connections for each in layers] == [122304, 5880, 151600, 2000, 48120, 10164]
    totals = [neural.count(name).parameters for name in ("lenet5-modern", "alexnet", "vgg16", "784-100-10")]
    assert totals == [61_706, 62_378_344, 138_357_544, 79_510]
    assert neural.count(neural.load("digits").network, (1, 28, 28)).parameters == 61_706


def test_a_module_counts_as_its_typed_layers_do():
    module = nn.Sequential(
        nn.Conv2d(4, 8, (3, 5), 2, 1, groups=2, bias=False),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(96, 7),
    )
    typed = neural.count("输入 16×16×4，卷积 8 3x5 stride=2 pad 1 groups 2 nobias, bn, relu → pool 2; fc 7")
    traced = neural.count(module, (4, 16, 16), record=True)
    assert [each[1:5] for each in typed.layers] == [each[1:5] for each in traced.layers]
    assert (traced.parameters, module.training) == (sum(each.numel() for each in module.parameters()), True)
    with pytest.raises(InputError, match='Layer "5"'):
        neural.count(module, (4, 20, 20))


def test_depth():
    assert lessons.collapse(weights="1 2; 3 4 | 1 -1 | 2; 3", inputs="1 1").result["matrix"].tolist() == [
        [-4, -4],
        [-6, -6],
    ]
    sizes = lessons.vanish().result
    assert sizes["sigmoid"][0] < 1e-6 < 0.3 < min(sizes["relu"][0], sizes["skip"][0])
    assert sizes["sigmoid"] == sorted(sizes["sigmoid"])
    assert lessons.playground(hidden="0").result["score"] < 0.8 < 0.99 < lessons.playground().result["score"]


def test_a_weight_that_is_clicked_is_the_one_that_changes():
    edited = lessons.BACKPROP.edit({}, Edit(["weight 1 1 0"], value="2"), "en")
    assert edited == {"weights": "0.2 -0.4; 2 0.1 | 0.6 -0.3"}


def test_the_picture_keeps_the_old_weights_until_they_are_updated():
    working = lessons.backprop().working
    label = working.scenes[0].parts[2, 0, 0][1].text
    assert (label.at(0), label.at()) == (0.6, 0.6297)


def test_a_perceptrons_table_as_a_course_writes_it(command, write):
    found = json.loads(
        command("neural", "perceptron", write("编号,x1,x2,k,y\n1,3,3,0,正\n2,4,3,0,正\n3,1,1,0,负\n"), "--json")[1]
    )
    assert (found["weights"], found["bias"]) == ([1, 1, 0], -3)
    assert 'line 3: Column "b" has "x"' in command("neural", "perceptron", write("a,b,y\n1,2,0\n3,x,1\n4,5,1"))[2]


def test_a_vanished_gradient_keeps_its_exponent(command):
    share = json.loads(command("neural", "vanish", "--depth", 24, "--json")[1])["sigmoid"][0]
    assert 0 < share < 1e-12
    assert f"gets {share:.3g} of" in command("neural", "vanish", "--depth", 24)[1]
