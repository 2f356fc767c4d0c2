"""Linear models and the other learners beside their peers: `python benchmarks/linear.py [section …]`."""

import os
import warnings

import numpy as np
import pandas as pd
from harness import DATA, main, race, show
from mlxtend import frequent_patterns
from sklearn import cluster, datasets, decomposition, linear_model, metrics, naive_bayes, neighbors
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import scale

from tuiyan import learn

warnings.simplefilter("ignore")
os.environ["PYTHONWARNINGS"] = "ignore"


def table(name, target):
    frame = pd.read_csv(DATA / "tables" / name)
    y = pd.factorize(frame.pop(target), sort=True)[0]
    return np.ascontiguousarray(scale(frame.to_numpy(float))), y


def reviews():
    frame = pd.read_csv(DATA / "text" / "zh-takeaway-reviews.csv")
    return CountVectorizer(analyzer="char", ngram_range=(1, 2), dtype=float).fit_transform(
        frame.review
    ), frame.label.to_numpy()


def correlated(rows, columns, classes=0):
    random = np.random.default_rng(rows)
    X = random.normal(size=(rows, columns)) + random.normal(size=(rows, 5)) @ random.normal(size=(5, columns)) / 2
    scores = X[:, :20] @ random.normal(size=(min(columns, 20), max(classes, 1))) / 3
    return X, (scores + random.gumbel(size=scores.shape)).argmax(axis=1) if classes else scores[:, 0] + random.normal(
        size=rows
    )


def loosest(run, objective, best, slack):
    """The run at the loosest tolerance that comes within `slack` of the best objective."""
    for tol in 10.0 ** -np.arange(2, 9):
        if np.all(objective(run(tol)) <= best * (1 + slack)):
            return lambda: run(tol)
    raise AssertionError


def lasso():
    """paths of 100 alphas, each side at the loosest tolerance that is within 0.01% of the best objective all along"""
    X, y = reviews()
    cases = {
        "diabetes, 442 x 10": datasets.load_diabetes(return_X_y=True),
        "spambase": table("spambase.csv.gz", "spam"),
        "50,000 x 200": correlated(50_000, 200),
        "300 x 3,000": correlated(300, 3000),
        "reviews, sparse": (X, y),
    }
    for name, (X, y) in cases.items():
        y, eps = y - y.mean(), 1e-3 if X.shape[0] > X.shape[1] else 1e-2
        alphas, path = learn.lasso_path(X, y, eps=eps, tol=1e-9, max_iter=10**5, engine="compiled")

        def objective(path, X=X, y=y, alphas=alphas):
            return ((X @ path - y[:, None]) ** 2).mean(axis=0) / 2 + alphas * abs(path).sum(axis=0)

        runs = {
            "tuiyan": lambda tol, X=X, y=y, a=alphas: learn.lasso_path(
                X, y, alphas=a, tol=tol, max_iter=10**5, engine="compiled"
            )[1],
            "scikit-learn": lambda tol, X=X, y=y, a=alphas: linear_model.lasso_path(
                X, y, alphas=a, tol=tol, max_iter=10**5
            )[1],
        }
        show(
            name, race({key: loosest(run, objective, objective(path), 1e-4) for key, run in runs.items()}, seconds=1)[0]
        )


def logistic():
    """each solver at the loosest tolerance that is within 0.01% of the best objective"""
    cases = {
        "iris, 3 classes": datasets.load_iris(return_X_y=True),
        "spambase": table("spambase.csv.gz", "spam"),
        "letter, 26 classes": table("letter.csv.gz", "letter"),
        "200,000 x 50": correlated(200_000, 50, 2),
        "30,000 x 100, 10 classes": correlated(30_000, 100, 10),
        "reviews, sparse": reviews(),
    }
    for name, (X, y) in cases.items():

        def objective(model, X=X, y=y):
            return metrics.log_loss(y, model.predict_proba(X)) + (model.coef_**2).sum() / 2 / len(y)

        runs = {"tuiyan": lambda tol, X=X, y=y: learn.LogisticRegression(tol=tol).fit(X, y)}
        for solver in ["lbfgs", "newton-cg", *["newton-cholesky"] * int(X.shape[1] * (y.max() + 1) < 500)]:
            runs[solver] = lambda tol, X=X, y=y, s=solver: linear_model.LogisticRegression(
                solver=s, tol=tol, max_iter=5000
            ).fit(X, y)
        best = objective(runs["tuiyan"](1e-6))
        show(name, race({key: loosest(run, objective, best, 1e-4) for key, run in runs.items()}, seconds=1)[0])


def beside(name, ours, theirs, use, rounds=5):
    times, found = race({"tuiyan": lambda: use(ours), "scikit-learn": lambda: use(theirs)}, rounds, seconds=1)
    show(name, times)
    return found.values()


def descent():
    """ten epochs of stochastic descent at the same rate"""
    same = {"max_iter": 10, "tol": None, "learning_rate": "invscaling", "power_t": 0.25, "eta0": 0.005}
    for name, (X, y) in {"500 x 10": correlated(500, 10), "200,000 x 50": correlated(200_000, 50)}.items():
        ours, theirs = beside(
            name,
            learn.SGDRegressor(engine="compiled", **same),
            linear_model.SGDRegressor(**same),
            lambda m, X=X, y=y: m.fit(X, y),
        )
        assert ours.score(X, y) > theirs.score(X, y) - 0.003
    for name, (X, y) in {"spambase": table("spambase.csv.gz", "spam"), "reviews, sparse": reviews()}.items():
        models = learn.SGDClassifier(engine="compiled", **same), linear_model.SGDClassifier(loss="log_loss", **same)
        ours, theirs = beside(name, *models, lambda m, X=X, y=y: m.fit(X, y))
        assert metrics.log_loss(y, ours.predict_proba(X)) < 1.02 * metrics.log_loss(y, theirs.predict_proba(X))


def kmeans():
    """from the same centres, to the same end, beside the faster of Lloyd's and Elkan's"""
    cases = {
        "iris, k = 3": (datasets.load_iris().data, 3),
        "letter, k = 26": (table("letter.csv.gz", "letter")[0], 26),
        "500,000 x 3, k = 16": (correlated(500_000, 3)[0], 16),
        "50,000 x 100, k = 10": (correlated(50_000, 100)[0], 10),
    }
    for name, (X, k) in cases.items():
        same = {"init": cluster.kmeans_plusplus(X, k, random_state=0)[0], "tol": 0, "max_iter": 100}
        models = {"tuiyan": learn.KMeans(k, engine="compiled", **same)} | {
            a: cluster.KMeans(k, algorithm=a, **same) for a in ("lloyd", "elkan")
        }
        times, found = race(
            {key: lambda model=model, X=X: model.fit(X).inertia_ for key, model in models.items()}, seconds=1
        )
        assert found["tuiyan"] < found["lloyd"] * (1 + 1e-4)
        show(name, times)


def bayes():
    """fitting and predicting"""
    letters = pd.read_csv(DATA / "tables" / "letter.csv.gz")
    y = pd.factorize(letters.pop("letter"))[0]
    cases = [
        ("GaussianNB", "iris", datasets.load_iris(return_X_y=True)),
        ("GaussianNB", "200,000 x 50", correlated(200_000, 50, 5)),
        ("CategoricalNB", "letter", (letters.rank(method="dense").to_numpy(int) - 1, y)),
        ("MultinomialNB", "letter", (letters.to_numpy(float), y)),
        ("MultinomialNB", "reviews, sparse", reviews()),
    ]
    for kind, name, (X, y) in cases:
        models = getattr(learn, kind)(engine="compiled"), getattr(naive_bayes, kind)()
        ours, theirs = beside(f"{kind}, {name}", *models, lambda m, X=X, y=y: m.fit(X, y).predict_proba(X))
        np.testing.assert_allclose(ours, theirs, atol=1e-7)


def algebra():
    """where both wait on BLAS or LAPACK"""
    for rows, columns in ((500, 10), (100_000, 100), (400, 4000)):
        (X, y), size = correlated(rows, columns), f"{rows:,} x {columns:,}"
        for kind in ("LinearRegression", "Ridge"):
            found = beside(
                f"{kind}, {size}",
                getattr(learn, kind)(),
                getattr(linear_model, kind)(),
                lambda m, X=X, y=y: m.fit(X, y).coef_,
            )
            np.testing.assert_allclose(*found, atol=1e-8)
        found = beside(f"PCA, {size}", learn.PCA(5), decomposition.PCA(5), lambda m, X=X: m.fit(X).explained_variance_)
        np.testing.assert_allclose(*found, rtol=1e-4)
        models = learn.KNeighborsRegressor(), neighbors.KNeighborsRegressor(algorithm="brute")
        np.testing.assert_allclose(
            *beside(f"neighbours, {size}", *models, lambda m, X=X, y=y: m.fit(X, y).predict(X[:2000] + 0.1))
        )


def itemsets():
    """the groceries, from the frame of True and False that mlxtend wants, to the named itemsets"""
    baskets = [line.split(",") for line in (DATA / "tables" / "groceries.csv").read_text().splitlines()]
    frame = pd.DataFrame([dict.fromkeys(basket, True) for basket in baskets]).notna()
    for support in (0.05, 0.01, 0.001):
        runs = {"tuiyan": lambda s=support: learn.apriori(frame, s).counts}
        runs["apriori"] = lambda s=support: frequent_patterns.apriori(frame, s, True, low_memory=s < 0.01)
        runs["fpgrowth"] = lambda s=support: frequent_patterns.fpgrowth(frame, s, use_colnames=True)
        times, found = race(runs, seconds=1)
        assert len(found["tuiyan"]) == len(found["fpgrowth"])
        show(f"support {support}: {len(found['tuiyan']):,} itemsets", times)


if __name__ == "__main__":
    main([lasso, logistic, descent, kmeans, bayes, algebra, itemsets])
