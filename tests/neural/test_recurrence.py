import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tuiyan import neural
from tuiyan.neural.recurrence import GATES, reach

cells = st.sampled_from(["rnn", "gru", "lstm"])


@given(cells, st.integers(1, 2), st.booleans(), st.integers(1, 3), st.integers(1, 4), st.integers(0, 99))
def test_unrolling_is_pytorch_s(cell, layers, bidirectional, hidden, steps, seed):
    torch.manual_seed(seed)
    theirs = getattr(torch.nn, cell.upper())(2, hidden, layers, bidirectional=bidirectional).double()
    parts = [each for name, each in theirs.named_parameters() if "bias_hh" not in name]
    for each in set(theirs.parameters()) - set(parts):
        each.data.zero_()
    outputs, _ = theirs(x := torch.randn(steps, 2).double())
    ((outputs[-1] - 1) ** 2 / 2).sum().backward()
    found = neural.unroll(
        x.numpy(),
        cell,
        [each.detach().numpy() for each in parts],
        layers=layers,
        bidirectional=bidirectional,
        clip=0.1,
        record=True,
    )
    np.testing.assert_allclose(found.outputs, outputs.detach(), atol=1e-12)
    for ours, each in zip(found.gradients, parts, strict=True):
        np.testing.assert_allclose(ours, each.grad, atol=1e-12)
    torch.nn.utils.clip_grad_norm_(parts, 0.1)
    np.testing.assert_allclose(found.clipped[0], parts[0].grad, atol=1e-5)
    assert found.working.render("html")


@pytest.mark.parametrize("cell", GATES)
def test_padding_changes_nothing(cell):
    layers, x = neural.Recurrent(cell, 3, 4, 2, bidirectional=True), torch.randn(2, 5, 3)
    torch.testing.assert_close(layers(x, torch.tensor([2, 5]))[0][0, :2], layers(x[:1, :2])[0][0])


def test_gradients_vanish_explode_or_get_through():
    assert (
        reach("rnn", 50, 0.5, 3, 0)[0][-1]
        < 1e-8
        < 0.01
        < reach("lstm", 50, 0.5, 3, 0)[0][-1]
        < 100
        < reach("rnn", 50, 4, 3, 0)[0][-1]
    )
