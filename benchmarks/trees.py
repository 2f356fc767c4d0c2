"""Trees beside their peers: `python benchmarks/trees.py [section …]`. Each gets the same table, as it likes it best."""

import os
import sys
import warnings

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from harness import DATA, main, race, run_command, show
from sklearn import ensemble, tree

from tuiyan import learn

THREADS = [int(count) for count in os.environ.get("THREADS", "1,2").split(",")]
warnings.simplefilter("ignore")


def table(*names):
    frame = pd.concat([pd.read_csv(DATA / "tables" / name, skipinitialspace=True, na_values="?") for name in names])
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


def halves(X, y, count=None):
    """The first `count` rows and the rest; by default, a random four fifths."""
    rows = np.arange(len(y)) if count else np.random.default_rng(0).permutation(len(y))
    train, test = np.split(rows, [count or len(y) * 4 // 5])
    take = X.iloc.__getitem__ if hasattr(X, "iloc") else X.__getitem__
    return take(train), np.asarray(y)[train], take(test), np.asarray(y)[test]


def adult():
    frame = table("adult-train.csv.gz", "adult-test.csv.gz")
    return halves(frame, frame.pop("income").str.contains(">").astype(int), 32561)


def flights():
    """Whether a flight is over 15 minutes late, from what is known beforehand."""
    frame = table("nyc-flights-2013.csv.gz").dropna(subset="arr_delay")
    late = (frame.pop("arr_delay") > 15).astype(int)
    return halves(frame.drop(columns=["year", "arr_time", "air_time", "dep_delay", "dep_time"]), late)


def letter():
    frame = table("letter.csv.gz")
    y = frame.pop("letter").cat.codes.astype(int)
    return halves(frame.to_numpy(float), y, 16000)


def housing():
    frame = table("california-housing.csv.gz")
    return halves(frame, frame.pop("median_house_value"))


def generated(rows, columns):
    random = np.random.default_rng(rows + columns)
    X = random.standard_normal((rows + 50_000, columns), np.float32)
    signal = X[:, :10] @ random.normal(size=10) / 2 + X[:, 0] * X[:, 1] + 2 * np.sin(2 * X[:, 2]) - abs(X[:, -1])
    y = (signal + random.logistic(size=len(X)) > -1).astype(int)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def boosters(is_classifier, threads):
    same = {"n_estimators": 100, "learning_rate": 0.1, "n_jobs": threads}
    kind = "Classifier" if is_classifier else "Regressor"
    leafwise = {"max_leaves": 31, "max_depth": 0, "grow_policy": "lossguide", "enable_categorical": True}
    return {
        "tuiyan": getattr(learn, f"GradientBoosting{kind}")(max_leaf_nodes=31, engine="compiled", **same),
        "LightGBM": getattr(lightgbm, f"LGBM{kind}")(num_leaves=31, verbose=-1, **same),
        "XGBoost": getattr(xgboost, f"XGB{kind}")(**leafwise, **same),
    }


def contest(name, models, X, y, X_test, y_test, rounds=4):
    times, _ = race({key: lambda model=model: model.fit(X, y) for key, model in models.items()}, rounds, seconds=2)
    show(f"{name}: fit", times)
    times, _ = race({key: lambda model=model: model.predict(X_test) for key, model in models.items()}, seconds=1)
    show(f"{name}: predict", times)
    print("    scores: " + ", ".join(f"{key} {100 * model.score(X_test, y_test):.2f}" for key, model in models.items()))


def boost(cases, rounds=4):
    for name, load in cases.items():
        data = load()
        for threads in THREADS:
            contest(f"{name}, {threads} threads", boosters(data[1].dtype.kind == "i", threads), *data, rounds)


def shapes(*sizes):
    return {f"{rows:,} x {columns}": lambda size=(rows, columns): generated(*size) for rows, columns in sizes}


def real():
    """boosting: 100 trees of 31 leaves, at a learning rate of 0.1. Scores are accuracy or R², in points"""
    boost({load.__name__: load for load in (adult, housing, letter, flights)})


def small():
    """the same on generated tables"""
    boost(shapes((5000, 10), (5000, 100), (50_000, 30), (500_000, 28)))


def large():
    """the same, timed once"""
    boosters(True, 2)["tuiyan"].fit(*generated(5000, 10)[:2])
    boost(shapes((5000, 1000), (100_000, 1000), (5_000_000, 10)), rounds=1)


def peak(name, rows, columns):
    """Run in a process of its own, after a small fit that loads the code."""
    model, (X, y, _, _) = boosters(True, 2)[name], generated(rows, columns)
    model.fit(X[:3000], y[:3000])

    def megabytes(field):
        with open("/proc/self/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if line.startswith(field)) // 1024

    with open("/proc/self/clear_refs", "w") as file:  # noqa: PTH123
        file.write("5")
    before = megabytes("VmRSS")
    model.fit(X, y)
    print(megabytes("VmHWM") - before, end="")


def memory():
    """the most that a fit adds to the process, in MB (Linux only)"""
    for size in ((2_000_000, 10), (500_000, 28), (20_000, 500)):
        script = "import sys; sys.path.insert(0, {!r}); import trees; trees.peak({!r}, *{})"
        found = {
            n: run_command([sys.executable, "-c", script.format(sys.path[0], n, size)]).decode()
            for n in ("tuiyan", "LightGBM")
        }
        print(size, found)


def exact(ours, theirs, cases, **settings):
    for name, load in cases.items():
        X, y, X_test, y_test = load()
        if hasattr(X, "iloc"):  # scikit-learn's trees take no categories, so both get the codes.
            codes = {column: lambda f, c=column: f[c].cat.codes for column in X.select_dtypes("category")}
            X, X_test = (frame.assign(**codes).to_numpy(np.float32) for frame in (X, X_test))
        kind = "Classifier" if y.dtype.kind == "i" else "Regressor"
        models = {
            "tuiyan": getattr(learn, ours + kind)(engine="compiled", **settings),
            "scikit-learn": getattr(theirs, ours + kind)(random_state=0, **settings),
        }
        contest(f"{name} {' '.join(map(str, settings.values()))}", models, X, y, X_test, y_test, rounds=2)


def forests():
    """100 trees"""
    for threads in THREADS:
        cases = {"letter": letter, "adult": adult, "housing": housing} | shapes((20_000, 30))
        exact("RandomForest", ensemble, cases, n_jobs=threads)


def single():
    """one full tree"""
    cases = {load.__name__: load for load in (letter, adult, housing, flights)} | shapes((5000, 10), (100_000, 30))
    exact("DecisionTree", tree, cases)
    exact("DecisionTree", tree, {"letter": letter} | shapes((100_000, 30)), criterion="entropy")


if __name__ == "__main__":
    main([real, small, large, memory, forests, single])
