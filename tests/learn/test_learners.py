"""Linear models and the other learners, against certified values, scikit-learn, SciPy and brute force."""

import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, special
from scipy.cluster import hierarchy
from sklearn import cluster, decomposition, linear_model, multiclass, naive_bayes, neighbors, semi_supervised

from tuiyan import InputError, learn
from tuiyan.learn import frame
from tuiyan.lessons import learn as lessons
from tuiyan.lessons.lesson import Edit

SEEDS, ENGINES = st.integers(0, 10**6), st.sampled_from(["python", "compiled"])
NIST = {"Norris": 1, "Pontius": 2, "NoInt1": 1, "NoInt2": 1, "Filip": 10, "Longley": 1} | {
    f"Wampler{n}": 5 for n in range(1, 6)
}


def problem(seed, rows=40, columns=4, classes=0, is_sparse=False):
    random = np.random.default_rng(seed)
    X = (random.normal(size=(rows, columns)) + random.normal(size=(rows, 1)) + 1) * (
        random.random((rows, columns)) < 0.6
    )
    y = X[:, :3] @ [1, -2, 0.5] + random.normal(size=rows)
    y = np.argsort(np.argsort(y)) * classes // rows if classes else y
    return sparse.csr_matrix(X) if is_sparse else X, y, random.uniform(0.5, 2, rows)


@pytest.mark.parametrize(("name", "degree"), NIST.items())
def test_nists_certified_coefficients(data, name, degree):
    lines = (data / "tables" / "nist-strd" / f"{name}.dat").read_text().splitlines()
    certified = [float(match[1]) for line in lines[:60] if (match := re.match(r"\s+B\d+\s+(\S+)", line))]
    table, has_intercept = np.loadtxt(lines[60:]), "NoInt" not in name
    model = learn.LinearRegression(degree=degree, fit_intercept=has_intercept).fit(table[:, 1:], table[:, 0])
    np.testing.assert_allclose(
        [model.intercept_] * has_intercept + list(model.coef_), certified, rtol=1e-5 if name == "Wampler5" else 1e-6
    )


@given(SEEDS, st.sampled_from([4, 60, 300]), st.booleans(), st.booleans(), st.sampled_from(["Ridge", "Lasso"]))
def test_penalised_regression_agrees_with_scikit_learn(seed, columns, is_sparse, has_intercept, kind):
    X, y, weights = problem(seed, 40, columns, is_sparse=is_sparse)
    same = {"alpha": 0.1, "fit_intercept": has_intercept} | (
        {"tol": 1e-12, "max_iter": 10**5} if kind == "Lasso" else {}
    )
    ours = getattr(learn, kind)(**same).fit(X, y, weights)
    theirs = getattr(linear_model, kind)(**same).fit(X.toarray() if is_sparse else X, y, weights)
    np.testing.assert_allclose([ours.intercept_, *ours.coef_], [theirs.intercept_, *theirs.coef_], atol=2e-5)


@pytest.mark.parametrize("offset", [0, 5, 1e9])
def test_wide_tables_far_from_the_origin_keep_their_digits(offset):
    random = np.random.default_rng(0)
    X, y, weights = random.normal(size=(70, 200)).round(3), random.normal(size=70), random.integers(1, 4, 70)
    X[:, 7] = 0.3
    near = (X := X + offset) - offset
    ours, theirs = learn.Ridge().fit(X, y, weights), linear_model.Ridge().fit(near, y, weights)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-7)
    assert ours.coef_[7] == 0
    ours, theirs = learn.PCA(4).fit(X), decomposition.PCA(4, svd_solver="full").fit(near)
    np.testing.assert_allclose(ours.components_, theirs.components_, atol=1e-7)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)


def test_components_among_equal_variances():
    for size, columns, count in itertools.product(range(60, 100, 5), (0, 200), (1, 3)):
        model = learn.PCA(count).fit(X := np.eye(size, size + columns))
        np.testing.assert_allclose(np.cov(model.transform(X).T), np.eye(count).squeeze() / (size - 1), atol=1e-12)


def test_near_neighbours_among_far_ones_are_measured_exactly():
    X = np.random.default_rng(0).normal(size=(300, 20)) * 1000
    queries = np.vstack([X, X + 1e-6])
    distances, found = learn.KNeighborsRegressor(3).fit(X, X[:, 0]).kneighbors(queries)
    np.testing.assert_allclose(distances, np.linalg.norm(queries[:, None] - X[found], axis=2), rtol=1e-11)


def test_large_sparse_ridge_and_the_choice_of_alpha():
    X, y, _ = problem(0, 2200, 2000, is_sparse=True)
    np.testing.assert_allclose(
        learn.Ridge(alpha=300).fit(X, y).coef_, linear_model.Ridge(300).fit(X.toarray(), y).coef_, atol=1e-6
    )
    X, y, _ = problem(1, 30, 12)
    ours = learn.RidgeCV().fit(X, y)
    assert ours.alpha_ == linear_model.RidgeCV(ours.alphas_).fit(X, y).alpha_
    folds = [(np.arange(10, 30), np.arange(10)), (np.arange(20), np.arange(20, 30))]
    assert learn.LassoCV(cv=folds, tol=1e-10).fit(X, y).alpha_ == pytest.approx(
        linear_model.LassoCV(cv=folds, tol=1e-10, max_iter=10**5).fit(X, y).alpha_
    )


@given(SEEDS, st.integers(2, 4), st.booleans(), st.booleans(), st.sampled_from([4, 130]))
def test_logistic_regression_agrees_with_scikit_learn(seed, classes, is_sparse, has_intercept, columns):
    X, y, weights = problem(seed, 40, columns, classes, is_sparse)
    ours = learn.LogisticRegression(fit_intercept=has_intercept, tol=1e-7).fit(X, y, weights)
    theirs = linear_model.LogisticRegression(fit_intercept=has_intercept, tol=1e-9, solver="newton-cg").fit(
        X, y, weights
    )
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4)


def test_one_against_the_rest():
    X, y, _ = problem(0, classes=3)
    theirs = multiclass.OneVsRestClassifier(linear_model.LogisticRegression(tol=1e-9)).fit(X, y)
    np.testing.assert_allclose(
        learn.LogisticRegression(multi_class="ovr").fit(X, y).predict_proba(X), theirs.predict_proba(X), atol=1e-4
    )


def test_awkward_columns_and_separable_classes():
    x = np.linspace(1, 2, 30)
    X = np.column_stack([x, x, np.full(30, 0.1), 1e9 + x**2])
    model = learn.LinearRegression().fit(X, 4 * x + 3)
    np.testing.assert_allclose(model.coef_, [2, 2, 0, 0], atol=1e-5)
    model = learn.LogisticRegression(C=np.inf, record=True).fit(X[:, :3], x > 1.5)
    assert (model.score(X[:, :3], x > 1.5), np.isfinite(model.coef_).all()) == (1, True)
    assert "separable" in str(model.working_)


@given(SEEDS, st.sampled_from([1, 7, None]), st.sampled_from([0, 0.9]), st.booleans(), ENGINES)
def test_descent_takes_the_textbooks_steps(seed, size, momentum, is_sparse, engine):
    X, y, _ = problem(seed, 20)
    settings = {"learning_rate": "constant", "eta0": 0.003, "alpha": 0.5, "max_iter": 3, "tol": None, "shuffle": False}
    model = learn.SGDRegressor(batch_size=size, momentum=momentum, engine=engine, **settings).fit(
        sparse.csr_array(X) if is_sparse else X, y
    )
    A, w, velocity = np.column_stack([X, np.ones(20)]), np.zeros(5), 0
    for first in [*range(0, 20, size or 20)] * 3:
        rows = slice(first, first + (size or 20))
        velocity = momentum * velocity - 0.003 * (
            (A[rows] @ w - y[rows]) @ A[rows] / len(y[rows]) + 0.5 * w * [1, 1, 1, 1, 0]
        )
        w = w + velocity
    np.testing.assert_allclose([*model.coef_, *model.intercept_], w, atol=1e-10)


@pytest.mark.parametrize("classes", [2, 3])
def test_descent_on_classes_reaches_the_optimum(classes):
    X, y, _ = problem(0, 60, classes=classes)
    settings = {"batch_size": None, "momentum": 0.9, "learning_rate": "constant", "tol": None, "max_iter": 2000}
    model = learn.SGDClassifier(alpha=1 / 60, **settings).fit(X, y)
    np.testing.assert_allclose(
        model.predict_proba(X), linear_model.LogisticRegression(tol=1e-9).fit(X, y).predict_proba(X), atol=1e-4
    )


def test_divergence_names_the_rate(command):
    with pytest.raises(InputError, match="diverges: the learning rate 5 "):
        learn.SGDRegressor(eta0=5).fit(*problem(0)[:2])
    assert (
        "diverges: the learning rate 0.08 " in command("learn", "line", "--method", "batch", "--learning-rate", 0.08)[1]
    )


def test_a_learning_rate_alone_chooses_descent():
    assert lessons.line(learning_rate=5).result["status"] == "diverged"


def test_three_ways_to_one_line(command, write):
    table = write("x,y\n1,3\n2,5.5\n3,6.5\n4,9\n")
    for way in (["least-squares"], ["grid", "--grid", "0,4,0.1;-2,2,0.05"], ["momentum", "--iterations", 600]):
        found = json.loads(command("learn", "line", table, "--json", "--method", *way)[1])
        assert (found["w"], found["b"]) == pytest.approx((1.9, 1.25))
    step = command("learn", "line", table, "--method", "batch", "--learning-rate", 0.01, "--no-half", "--steps")[1]
    assert "w ← 0 − 0.01 × (-34.75) = 0.3475" in step


@pytest.mark.parametrize(("rows", "columns"), [(50, 4), (900, 4), (900, 12)])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_neighbours_agree_with_scikit_learn(rows, columns, metric):
    X = np.random.default_rng(0).normal(size=(rows + 600, columns)) + 1000
    y, same = (X[:rows, 0] * 7).astype(int) % 3, {"n_neighbors": 4, "weights": "distance", "metric": metric}
    ours, theirs = (each.KNeighborsClassifier(**same).fit(X[:rows], y) for each in (learn, neighbors))
    np.testing.assert_allclose(ours.predict_proba(X[rows:]), theirs.predict_proba(X[rows:]), atol=1e-6)


@given(SEEDS, st.sampled_from(["GaussianNB", "MultinomialNB", "CategoricalNB"]), ENGINES)
def test_naive_bayes_agrees_with_scikit_learn(seed, kind, engine):
    X, y, weights = problem(seed, classes=3)
    X = X if kind == "GaussianNB" else pd.DataFrame(X.round()).rank(method="dense").to_numpy() - 1
    weights = None if kind == "GaussianNB" else weights  # scikit-learn's floor on the variances ignores them.
    X = sparse.csr_array(X) if kind == "MultinomialNB" and seed % 2 else X
    ours, theirs = (
        getattr(learn, kind)(engine=engine).fit(X, y, weights),
        getattr(naive_bayes, kind)().fit(X, y, weights),
    )
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


@given(SEEDS, st.integers(1, 6), st.integers(3, 9), ENGINES)
def test_kmeans_agrees_with_scikit_learn(seed, k, columns, engine):
    X = np.random.default_rng(seed).normal(size=(3000 if engine == "compiled" else 40, columns))
    ours, theirs = learn.KMeans(k, init=X[:k], tol=0, engine=engine).fit(X), cluster.KMeans(k, init=X[:k], tol=0).fit(X)
    assert ours.labels_.tolist() == theirs.labels_.tolist() == ours.predict(X).tolist()
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


@given(SEEDS, st.sampled_from(["ward", "single", "complete", "average"]))
def test_merges_agree_with_scipy(seed, linkage):
    X = np.random.default_rng(seed).normal(size=(25, 3))
    ours, theirs = learn.AgglomerativeClustering(4, linkage=linkage).fit(X), hierarchy.linkage(X, linkage)
    np.testing.assert_allclose(np.column_stack([ours.children_, ours.distances_]), theirs[:, :3])
    assert ours.labels_.tolist() == hierarchy.cut_tree(theirs, 4).ravel().tolist()


@given(SEEDS, st.sampled_from([4, 60]))
def test_components_agree_with_scikit_learn(seed, columns):
    X = problem(seed, 30, columns)[0]
    np.testing.assert_allclose(
        *(each.PCA(0.9, whiten=True).fit(X).transform(X) for each in (learn, decomposition)), atol=1e-7
    )


def test_rows_without_labels(command):
    X, y, _ = problem(0, 100, classes=2)
    y[20:] = -1
    theirs = semi_supervised.SelfTrainingClassifier(linear_model.LogisticRegression(tol=1e-9)).fit(X, y)
    np.testing.assert_allclose(
        learn.SelfTrainingClassifier().fit(X, y).predict_proba(X), theirs.predict_proba(X), atol=1e-3
    )
    found = json.loads(command("learn", "semi", "--json")[1])
    assert found["accuracy"] > max(0.95, found["labelled_alone"])


@given(st.lists(st.sets(st.sampled_from("abcdef"), min_size=1), min_size=2, max_size=70), st.integers(2, 5))
def test_itemsets_and_rules_by_brute_force(baskets, least):
    every = [each for size in range(1, 7) for each in itertools.combinations("abcdef", size)]
    counts = {each: count for each in every if (count := sum(set(each) <= basket for basket in baskets)) >= least}
    found = learn.apriori(baskets, least, 0.7)
    assert found.counts == counts
    expected = {(a, c) for c in counts for a in counts if set(a) < set(c) and 10 * counts[c] >= 7 * counts[a]}
    assert {(rule.antecedent, tuple(sorted(rule.antecedent + rule.consequent))) for rule in found.rules} == expected


def test_many_items_and_the_groceries(data, command):
    assert learn.apriori([[n, n + 1, n + 2] for n in range(300)] * 2, 3).counts.keys() >= {(10, 11), (11, 12)}
    assert len(json.loads(command("learn", "rules", data / "tables" / "groceries.csv", "--json")[1])["itemsets"]) == 333


@pytest.mark.parametrize(
    "text",
    [
        "a,b\na\nb,c,a\n",
        "超市购物记录\na,b\na\nb,c,a\n",
        "# exported today\nShop A\nBranch 2\nTID,item\n1,a\n1,b\n2,a\n3,b\n3,c\n3,a\n",
        "T1: a, b\nT2: a\nT3: b, c, a\n",
        "交易ID,购买商品\nT1,a b\nT2,a\nT3,b c a\n",
        "Date,Transaction,Item,Qty\nd,1,a,1\nd,1,b,1\nd,2,a,2\nd,3,b,1\nd,3,c,1\nd,3,a,1\n",
        "a,b,c\n2,1,0\n1,0,0\n1,3,1\n",
        "Sales in May\na,b,c,Remarks\n２,1,n/a,paid\n√,0,0,late\n1,3,1\n",
        "sep=;\na;b\na\nb;c;a\n",
        "TID,item\n1,a\n１,b\n2,a\n3,b\n3,c\n3,a\n",
        "TID,Items\n1,a、b\n2,a\n3,b、c、a\n",
        "订单号,商品\n1,a\n1,b\n2,a\n3,b\n3,c\n3,a\n",
        "id,a,b,c\n1,1,1,0\n2,1,0,0\n3,1,1,1\n",
    ],
)
def test_layouts_of_baskets(command, write, text):
    found = json.loads(command("learn", "rules", write(text), "--json")[1])
    assert [("".join(each["items"]), each["count"]) for each in found["itemsets"]] == [("a", 3), ("b", 2), ("ab", 2)]


def test_inspection_finds_what_was_planted(command):
    found = json.loads(command("learn", "inspect", "--json")[1])
    assert (found["leaks"], found["duplicates"], list(found["missing"])) == (["given antivirals"], 8, ["test B"])


def test_inspection_counts_gaps_in_the_rows_that_it_counts(command, write):
    table = write("x,y\n1.5,a\n,b\n2.5,a\n3.5,b\n" + "?,\n" * 6)
    found = json.loads(command("learn", "inspect", table, "--json")[1])
    assert (found["rows"], found["missing"]) == (4, {"x": 1})


@pytest.mark.parametrize(("columns", "classes", "way"), [(1, 2, "ovr"), (2, 3, "multinomial"), (1, 3, "ovr")])
def test_logistic_regression_by_hand(command, write, columns, classes, way):
    X, y, _ = problem(1, 9, classes=classes)
    X = X[:, :columns].round(1)
    table = write(pd.DataFrame(X, columns=["a", "b"][:columns]).assign(y=y).to_csv(index=False))
    t = np.eye(classes)[y][:, int(classes == 2) :]
    w, b = np.zeros((t.shape[1], columns)), np.zeros(t.shape[1])
    for _ in range(2):
        z = X @ w.T + b
        errors = (special.expit(z) if way == "ovr" else special.softmax(z, axis=1)) - t
        slope = (errors.T @ X + w) / 9
        w, b = w - 0.3 * slope, b - 0.3 * errors.mean(axis=0)
    arguments = "learn", "logistic", table, "--multi-class", way, "--learning-rate", 0.3, "--iterations", 2
    found = json.loads(command(*arguments, "--json")[1])
    assert np.allclose(found["weights"], w)
    assert np.allclose(found["intercepts"], b)
    shown = re.findall(r"w_1 ← .* × \(?([-.\de]+)\)? = ", command(*arguments, "--steps")[1])
    assert float(shown[-1]) == pytest.approx(slope[-1, 0], abs=1e-4)


@pytest.mark.parametrize("loss", ["squared", "logistic", "cross-entropy"])
def test_the_frame_descends_as_the_estimators_do(loss):
    X, y, _ = problem(0, classes=2)
    phi, signs = frame.features(X[:, :2], "line"), 2.0 * y - 1
    *_, (_, w) = frame.hypotheses("descent", phi, signs, loss, 5, 0.02, 0)
    settings = {"alpha": 0, "batch_size": None, "learning_rate": "constant", "max_iter": 5, "tol": None}
    model = (
        learn.SGDRegressor(eta0=0.04, **settings) if loss == "squared" else learn.SGDClassifier(eta0=0.02, **settings)
    )
    model.fit(X[:, :2], signs)
    assert np.allclose(w, np.append(model.intercept_, model.coef_))


@pytest.mark.parametrize("whiten", [False, True])
def test_components_lead_back_to_the_columns(whiten):
    X = problem(0)[0]
    own, theirs = (kind(2, whiten=whiten).fit(X) for kind in (learn.PCA, decomposition.PCA))
    assert np.allclose(own.inverse_transform(own.transform(X)), theirs.inverse_transform(theirs.transform(X)))
    whole = learn.PCA(whiten=whiten, standardize=True).fit(X)
    assert np.allclose(whole.inverse_transform(whole.transform(X)), X)


def test_the_priors_logarithms():
    X, y = [[1, 0], [2, 1], [0, 3]], ["a", "a", "b"]
    assert np.allclose(learn.MultinomialNB().fit(X, y).class_log_prior_, np.log([2 / 3, 1 / 3]))
    assert np.allclose(learn.CategoricalNB(smooth_prior=True).fit(X, y).class_log_prior_, np.log([3 / 5, 2 / 5]))


@pytest.mark.parametrize("lesson", [lessons.PCA, lessons.CLUSTER, lessons.NEIGHBOURS], ids=lambda each: each.name)
def test_where_distances_matter_the_axes_are_even_and_a_click_lands_true(lesson):
    values = {"table": lesson.example("en")["table"]}
    chart = lesson.run(**values, record=True).working.scenes[0]
    across, up = np.subtract(chart.place(1, 1), chart.place(0, 0))
    assert across == pytest.approx(-up)
    table = lesson.edit(values, Edit(["plane"], [chart.place(2, 7)]), "en")["table"]
    assert table.text.splitlines()[-1].split(",")[:2] == ["2", "7"]


@pytest.mark.parametrize("language", ["en", "zh-Hans", "zh-Hant"])
def test_the_third_brush_keeps_to_its_class(language):
    values = {"brush": "3"}
    for x in (100, 200):
        values |= lessons.LOGISTIC.edit(values, Edit(["plane"], [(x, 100)]), language)
    labels = [line.split(",")[2] for line in values["table"].text.splitlines()[1:]]
    assert labels[-1] == labels[-2] not in labels[:-2]


def test_a_curve_is_written_in_its_own_units(command, write):
    table = write("x,y\n" + "".join(f"{x},{2 * x * x - 3 * x + 1.5}\n" for x in range(2, 8)))
    assert "y = 1.5 − 3 × x + 2 × x²" in command("learn", "curve", table, "--model", "linear", "--degree", 2)[1]


def test_freedom_trades_bias_for_variance(command):
    stiff, supple = (json.loads(command("learn", "bias", "--value", degree, "--json")[1]) for degree in (1, 10))
    assert stiff["bias_squared"] > 10 * supple["bias_squared"]
    assert supple["variance"] > 3 * stiff["variance"]
    found = json.loads(command("learn", "overfit", "--json")[1])
    assert found["training_errors"] == sorted(found["training_errors"], reverse=True)
    assert 2 < found["best"] < 10


@pytest.mark.parametrize("name", list(learn.catalogue.MODELS))
def test_every_model_fits_explains_saves_and_predicts(command, write, tmp_path, name):
    X, y, _ = problem(0, 40, classes=0 if name in ("ridge", "lasso") else 3)
    table = write(
        pd.DataFrame(X, columns=list("abcd")).assign(e=list("uv?w") * 10, y=[*y[:35], *[None] * 5]).to_csv(index=False)
    )
    assert command("learn", "fit", table, "--model", name, "--steps", "--save", tmp_path / "m")[0] == 0
    assert len(json.loads(command("learn", "predict", tmp_path / "m", table, "--json")[1])["predictions"]) == 40


def test_a_tables_few_labels_are_all_used(command, write):
    table = write("x,y,c\n1,1,A\n1,2,\n2,1,\n2,2,\n8,8,B\n9,8,\n8,9,\n9,9,\n")
    assert "".join(json.loads(command("learn", "semi", table, "--json")[1])["labels"]) == "ABAAABBB"
    assert json.loads(command("learn", "neighbours", table, "--row", "9,9", "--k", 1, "--json")[1])["rows"] == [5]
