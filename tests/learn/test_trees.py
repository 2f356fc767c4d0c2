"""The classroom cases, and agreement with scikit-learn, LightGBM and brute force."""

import itertools

import lightgbm
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import tree as theirs

from tuiyan import learn

SEEDS = st.integers(0, 10**6)


def gains(model):
    rows = [[cell.at() for cell in row] for row in model.working_.tables[0].rows]
    return {row[1]: (row[3], str(row[2])) for row in rows if str(row[0]) == "root"}


def mixed(seed, rows=60, classes=3):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"a": random.normal(size=rows), "b": random.integers(5, size=rows), "c": random.choice(list("uvwxyz"), rows)}
    )
    y = (X.a + X.b / 2 + X.c.isin(["u", "x"]) + random.normal(size=rows)).rank(pct=True)
    return X.mask(random.random(X.shape) < 0.1), np.minimum(y * classes, classes - 1).astype(int)


def test_the_watermelons(data):
    table = learn.read_table(data / "tables" / "zh" / "watermelon-3.0.csv")
    model = learn.DecisionTreeClassifier(criterion="entropy", record=True).fit(table.iloc[:, :-1], table["好瓜"])
    found = gains(model)
    expected = {
        "色泽": 0.108,
        "根蒂": 0.143,
        "敲声": 0.141,
        "纹理": 0.381,
        "脐部": 0.289,
        "触感": 0.006,
        "密度": 0.262,
        "含糖率": 0.349,
    }
    assert {name: gain for name, (gain, _) in found.items()} == expected
    assert (found["密度"][1], found["含糖率"][1]) == ("≤ 0.3815 | > 0.3815", "≤ 0.126 | > 0.126")
    assert "= 0.998" in str(model.working_)
    assert "If 纹理 = 清晰 and 密度 > 0.3815, then 好瓜 = 是." in model.rules()


def test_a_branch_for_each_value():
    model = learn.DecisionTreeClassifier(criterion="entropy", record=True).fit(
        [["晴"], ["阴"], ["雨"]], ["否", "是", "是"]
    )
    assert gains(model) == {"x1": (0.918, "晴 | 阴 | 雨")}
    assert model.why([["雪"], ["阴"]])[1] == "x1 is 阴: take the branch [阴]. So y = 是."


@pytest.mark.parametrize("seed", [None, 0, 1, 2])
@pytest.mark.parametrize("kind", [learn.DecisionTreeClassifier, learn.GradientBoostingClassifier])
def test_of_equal_columns_the_first_wins(kind, seed):
    X = np.array([[0, 0.9, 1], [1, 0.8, 2], [2, 0.2, 3], [3, 0.1, 4]])
    assert kind(random_state=seed).fit(X, [0, 0, 1, 1]).trees_.nodes["feature"][0] == 0


def test_the_gain_ratio_distrusts_many_values():
    X = pd.DataFrame({"many": list("abcdefgh"), "few": list("uuuuvvvv"), "noise": list("pqpqpqpq")})
    roots = [
        learn.DecisionTreeClassifier(criterion=c).fit(X, [0] * 4 + [1] * 4).trees_.nodes["feature"][0]
        for c in ("entropy", "gain_ratio")
    ]
    assert roots == [0, 1]


@given(
    SEEDS,
    st.sampled_from(["gini", "entropy", "squared_error"]),
    st.sampled_from([{"max_depth": 3}, {"max_leaf_nodes": 6}, {"ccp_alpha": 0.03}]),
)
def test_trees_agree_with_scikit_learn(seed, criterion, limit):
    """Random weights leave no ties but between features that make the same parts."""
    random = np.random.default_rng(seed)
    X, weights = random.normal(size=(150, 3)).astype(np.float32), random.uniform(0.5, 2, 150)
    X[:, 2] = X[:, 2].round()
    y = X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=150)
    name, y = (
        ("DecisionTreeRegressor", y)
        if criterion == "squared_error"
        else ("DecisionTreeClassifier", np.digitize(y, [-1, 1]))
    )
    settings = {"criterion": criterion, "min_samples_leaf": 4, **limit}
    ours = getattr(learn, name)(engine="compiled", **settings).fit(X, y, weights)
    other = getattr(theirs, name)(**settings).fit(X, y, weights)
    assert ours.get_n_leaves() == other.get_n_leaves()
    assert ours.get_depth() == other.get_depth()
    np.testing.assert_allclose(ours.predict(X), other.predict(X), atol=1e-9)


@given(SEEDS, st.integers(2, 4))
def test_the_subset_is_the_best_of_all(seed, classes):
    X, y = mixed(seed, classes=classes)
    values = X.c.fillna("?")

    def impurity(side):
        return sum(len(part) * (1 - (part.value_counts(normalize=True) ** 2).sum()) for _, part in y.groupby(side))

    subsets = (each for size in (1, 2, 3) for each in itertools.combinations(values.unique(), size))
    model = learn.DecisionTreeClassifier(max_depth=1, engine="python").fit(X[["c"]], y)
    assert impurity(model.apply(X[["c"]])) == pytest.approx(min(impurity(values.isin(each)) for each in subsets))


MODELS = [
    learn.DecisionTreeClassifier(criterion="gain_ratio"),
    learn.DecisionTreeRegressor(max_leaf_nodes=7),
    learn.RandomForestClassifier(n_estimators=3),
    learn.GradientBoostingClassifier(n_estimators=2, max_leaf_nodes=4),
    learn.GradientBoostingRegressor(n_estimators=3, loss="absolute_error", subsample=0.7, max_features=2, max_bins=9),
]


@given(SEEDS, st.sampled_from(MODELS))
def test_interpreted_and_compiled_grow_the_same(seed, model):
    X, y = mixed(seed)
    grown = [(model.set_params(engine=engine).fit(X, y).trees_, model.predict(X)) for engine in ("python", "compiled")]
    assert (
        grown[0][0].nodes[["feature", "child", "threshold"]].tolist()
        == grown[1][0].nodes[["feature", "child", "threshold"]].tolist()
    )
    np.testing.assert_allclose(grown[0][1], grown[1][1])


@given(SEEDS, st.sampled_from(MODELS[:2] + MODELS[3:4]))
def test_prediction_sends_the_training_rows_where_growing_did(seed, model):
    from tuiyan.learn.trees.predictor import leaves

    X, y = mixed(seed)
    tree = model.set_params(engine="compiled").fit(X, y).trees_[0]
    counts = np.bincount(leaves(tree, model._encode(X), "compiled"), minlength=len(tree.nodes))
    assert counts.tolist() == (tree.nodes["weight"] * (tree.nodes["child"] == 0)).tolist()


@pytest.mark.parametrize("classes", [1, 2, 3])
def test_boosting_agrees_with_lightgbm_where_the_bins_are_exact(classes):
    random = np.random.default_rng(classes)
    X, weights = random.integers(12, size=(3000, 5)).astype(float), random.uniform(0.5, 2, 3000)
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 50 + random.normal(size=3000)
    X[random.random(X.shape) < 0.05] = np.nan
    kind, method = ("Regressor", "predict") if classes == 1 else ("Classifier", "predict_proba")
    y = y if classes == 1 else np.digitize(y, [0.3, 1.2][: classes - 1])
    ours = getattr(learn, f"GradientBoosting{kind}")(
        n_estimators=10, max_leaf_nodes=8, l2_regularization=2, min_samples_leaf=1
    ).fit(X, y, weights)
    other = getattr(lightgbm, f"LGBM{kind}")(
        n_estimators=10, num_leaves=8, reg_lambda=2, min_child_samples=0, verbose=-1, n_jobs=1
    ).fit(X, y, weights)
    np.testing.assert_allclose(getattr(ours, method)(X), getattr(other, method)(X), atol=1e-5)


@pytest.mark.parametrize(
    "model", [learn.GradientBoostingClassifier(n_estimators=5), learn.RandomForestClassifier(n_estimators=6)]
)
@pytest.mark.parametrize("copies", [1, 70])
def test_the_number_of_threads_changes_nothing(model, copies):
    X, y = mixed(0, 8000 if copies == 1 else 500)
    X = pd.concat(
        [X.add_suffix(str(n)).sample(frac=1, random_state=n).reset_index(drop=True) for n in range(copies)] + [X],
        axis=1,
    )
    found = [model.set_params(n_jobs=threads).fit(X, y).predict_proba(X) for threads in (1, 2, 3)]
    assert (found[0] == found[1]).all()
    assert (found[0] == found[2]).all()


def test_early_stopping_keeps_the_best_round():
    model = learn.GradientBoostingClassifier(n_estimators=500, n_iter_no_change=5, learning_rate=0.3).fit(
        *mixed(0, 600, 2)
    )
    assert model.n_estimators_ == model.validation_loss_.argmin() + 1 == len(model.validation_loss_) - 5


def test_the_absolute_loss_shrugs_off_outliers():
    X = np.linspace(0, 1, 400)[:, None]
    y = X[:, 0] + 1000 * (np.arange(400) % 25 == 0)
    assert abs(learn.GradientBoostingRegressor(loss="absolute_error").fit(X, y).predict(X) - X[:, 0]).max() < 0.15


def test_pruning_on_new_rows_never_does_worse_on_them():
    (X, y), new = mixed(0, 300), mixed(1, 300)
    model = learn.DecisionTreeClassifier().fit(X, y)
    leaves, score = model.get_n_leaves(), model.score(*new)
    assert model.prune(*new).get_n_leaves() < leaves / 2
    assert model.score(*new) > score


def test_the_published_scores(data):
    letters = learn.read_table(data / "tables" / "letter.csv.gz")
    y = letters.pop("letter")
    forest = learn.RandomForestClassifier(oob_score=True).fit(letters[:16000], y[:16000])
    assert forest.score(letters[16000:], y[16000:]) == pytest.approx(0.962, abs=0.004)
    assert forest.oob_score_ == pytest.approx(0.96, abs=0.005)
    found = learn.evaluate(data / "tables" / "adult-train.csv.gz", "income", test=data / "tables" / "adult-test.csv.gz")
    assert 1 - found.trials["boosting"].scores["test"]["accuracy"] == pytest.approx(0.129, abs=0.003)


def test_forests_and_folds_run_on_a_cluster(command, write):
    import distributed

    X, y = mixed(0, 300)
    arguments = "learn", "fit", write(X.assign(y=y).to_csv(index=False)), "--model", "forest", "--trees", 12, "--json"
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as cluster:
        assert command(*arguments, "--cluster", cluster.scheduler_address)[1] == command(*arguments)[1]
        ran = {name.strip("_") for name, prefix in cluster.scheduler.task_prefixes.items()}
    assert [any(job in name for name in ran) for job in ("fold", "grow")] == [True, True]
