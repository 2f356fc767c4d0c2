import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp
from sklearn import datasets, neural_network
from sklearn.utils.estimator_checks import check_estimator

from tuiyan import InputError, learn, neural
from tuiyan.neural import examples
from tuiyan.neural.boltzmann import Machine

SMALL = [
    neural.MLPClassifier(hidden_layer_sizes=(16,), learning_rate_init=0.03, max_iter=40),
    neural.MLPRegressor(hidden_layer_sizes=(16,), learning_rate_init=0.03, max_iter=40),
    neural.Perceptron(max_iter=50),
    neural.BernoulliRBM(n_components=4, n_iter=2),
    neural.DeepBoltzmannMachine(n_components=(4, 2), n_iter=2),
    neural.DBNClassifier(hidden_layer_sizes=(16,), learning_rate_init=0.1, max_iter=40, rbm_iter=1),
]
IRIS = datasets.load_iris(return_X_y=True)
BARS = np.tile(examples.bars_and_stripes(3).pixels.reshape(-1, 9) / 255, (30, 1))


def name_of(model):
    return type(model).__name__


@pytest.mark.parametrize("model", SMALL, ids=name_of)
def test_scikit_learns_checks(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize("model", SMALL, ids=name_of)
def test_files_of_format_1_open_and_new_ones_do_too(model, tmp_path):
    def answers(model):
        return (getattr(model, "predict_proba", None) or getattr(model, "predict", None) or model.transform)(
            IRIS[0][::10]
        )

    path = Path(__file__).parent / "saved" / f"{name_of(model)}-1.safetensors"
    fitted = type(model)(**model.get_params() | {"record": True}).fit(*IRIS)
    if os.environ.get("TUIYAN_ADD_SAMPLES") and not path.exists():
        fitted.save(path)
        np.savetxt(path.with_suffix(".txt"), answers(fitted), "%.6g")
    np.testing.assert_allclose(answers(learn.load(path)), np.loadtxt(path.with_suffix(".txt")), atol=1e-4)
    fitted.save(tmp_path / "model")
    assert (answers(learn.load(tmp_path / "model")) == answers(fitted)).all()
    assert len(fitted.working_.steps) > 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["adam", "sgd"])
@pytest.mark.parametrize(("kind", "classes"), [("MLPClassifier", 3), ("MLPClassifier", 2), ("MLPRegressor", 3)])
def test_from_the_same_weights_training_follows_scikit_learns(monkeypatch, solver, kind, classes):
    settings = {
        "hidden_layer_sizes": (7, 5),
        "activation": "tanh",
        "solver": solver,
        "alpha": 0.1,
        "batch_size": 40,
        "shuffle": False,
        "max_iter": 8,
    }
    X, y, starts = IRIS[0], IRIS[1] % classes, []
    initialise = getattr(neural, kind)._initialise

    def noted(model, *arguments):
        initialise(model, *arguments)
        starts.extend((w.astype(float), b.astype(float)) for w, b in zip(model.coefs_, model.intercepts_, strict=True))

    monkeypatch.setattr(getattr(neural, kind), "_initialise", noted)
    monkeypatch.setattr(getattr(neural_network, kind), "_init_coef", lambda *_: starts.pop(0))
    ours, theirs = (getattr(module, kind)(**settings).fit(X, y) for module in (neural, neural_network))
    for mine, other in zip(ours.coefs_, theirs.coefs_, strict=True):
        np.testing.assert_allclose(mine, other, atol=2e-4)
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_, rtol=1e-2)


def test_sparse_rows_early_stopping_and_divergence():
    X, y = datasets.load_digits(return_X_y=True)
    dense, thin = (neural.MLPClassifier(max_iter=3).fit(form(X / 16), y) for form in (np.array, sparse.csr_matrix))
    np.testing.assert_allclose(dense.loss_curve_, thin.loss_curve_, rtol=1e-3)
    stopped = neural.MLPClassifier(early_stopping=True, learning_rate_init=0.02, n_iter_no_change=3).fit(X / 16, y)
    assert (stopped.n_iter_ < 100, stopped.score(X / 16, y) > 0.97) == (True, True)
    with pytest.raises(InputError, match="diverged"):
        neural.MLPRegressor(solver="sgd", learning_rate_init=100).fit(X, y)


def test_learn_fit_takes_an_mlp_and_a_new_process_opens_it(command, write, tmp_path):
    rows = "".join(f"{n % 7},{'红绿'[n % 2]},{1e6 + 5e4 * (n % 7) * (n % 2)}\n" for n in range(300))
    table, path = write("面积,颜色,价格\n" + rows), tmp_path / "mlp.safetensors"
    assert (
        command(
            "learn", "fit", table, "--model", "mlp", "--task", "regression", "--learning-rate", 0.02, "--save", path
        )[0]
        == 0
    )
    code = "import sys, pandas; from tuiyan import learn; t = pandas.read_csv(sys.argv[2]); "
    code += "print(learn.load(sys.argv[1]).score(t.iloc[:, :2], t.iloc[:, 2]))"
    assert float(subprocess.check_output([sys.executable, "-c", code, path, table])) > 0.98


@pytest.mark.parametrize("sizes", [(4, 3), (4, 3, 2)])
def test_the_exact_likelihood_and_gibbs_sampling_agree_with_listing_every_state(sizes):
    random = np.random.default_rng(0)
    machine = Machine(
        [random.normal(size=shape) for shape in itertools.pairwise(sizes)], [random.normal(size=n) for n in sizes]
    )
    states = np.split(np.array(list(itertools.product((0.0, 1.0), repeat=sum(sizes)))), np.cumsum(sizes)[:-1], axis=1)
    weights = -machine.energy(states).reshape(16, -1)
    expected = logsumexp(weights, axis=1) - logsumexp(weights)
    np.testing.assert_allclose(machine.log_likelihood(states[0][:: weights.shape[1]]), expected)
    visible = next(itertools.islice(machine.chain(np.zeros((20_000, 4)), random), 30, None))[0]
    np.testing.assert_allclose(
        np.bincount((visible @ [8, 4, 2, 1]).astype(int), minlength=16) / 20_000, np.exp(expected), atol=0.012
    )


@pytest.mark.parametrize(
    "model",
    [
        neural.BernoulliRBM(n_components=8, n_iter=60, persistent=False, learning_rate=0.3),
        neural.BernoulliRBM(n_components=8, n_iter=60, learning_rate=0.1, gibbs_steps=3),
        neural.DeepBoltzmannMachine(n_components=(8, 3), n_iter=60, learning_rate=0.2, batch_size=14),
    ],
    ids=["cd", "pcd", "dbm"],
)
def test_a_tiny_machines_exact_likelihood_rises(model):
    before = type(model)(**model.get_params() | {"n_iter": 0}).fit(BARS).log_likelihood(BARS).mean()
    assert before + 2 < model.fit(BARS).log_likelihood(BARS).mean() < -np.log(14)
    assert np.mean([(row == BARS).all(axis=1).any() for row in model.sample(BARS).round()]) > 0.7


def test_pretraining_gives_a_belief_network_a_start():
    X, y = datasets.load_digits(return_X_y=True)
    scores = [
        neural.DBNClassifier(hidden_layer_sizes=(64, 64), rbm_iter=n, max_iter=2)
        .fit(X[:1400], y[:1400])
        .score(X[1400:], y[1400:])
        for n in (0, 30)
    ]
    assert scores[1] > max(scores[0] + 0.1, 0.7)
