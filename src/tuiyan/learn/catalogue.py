"""The models by their short names."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from tuiyan.core.errors import InputError, one_of, quoted, suggestion
from tuiyan.core.language import Text, say, sentences
from tuiyan.learn import bayes, neighbours, semi
from tuiyan.learn.base import model_class
from tuiyan.learn.linear import descent, lasso, logistic, squares
from tuiyan.learn.tables import Task
from tuiyan.learn.trees import boosting, decision, forest

Name = Literal[
    "boosting",
    "forest",
    "tree",
    "linear",
    "logistic",
    "ridge",
    "lasso",
    "sgd",
    "knn",
    "bayes",
    "mlp",
    "self-training",
    "propagation",
]


class Entry(NamedTuple):
    title: Text
    classifier: Any
    regressor: Any


MODELS = {
    "boosting": Entry(
        say("Gradient boosting"), boosting.GradientBoostingClassifier, boosting.GradientBoostingRegressor
    ),
    "forest": Entry(say("Random forest"), forest.RandomForestClassifier, forest.RandomForestRegressor),
    "tree": Entry(say("Decision tree"), decision.DecisionTreeClassifier, decision.DecisionTreeRegressor),
    "linear": Entry(say("Linear model"), logistic.LogisticRegression, squares.LinearRegression),
    "logistic": Entry(say("Logistic regression"), logistic.LogisticRegression, None),
    "ridge": Entry(say("Ridge regression"), None, squares.RidgeCV),
    "lasso": Entry(say("Lasso"), None, lasso.LassoCV),
    "sgd": Entry(say("Stochastic gradient descent"), descent.SGDClassifier, descent.SGDRegressor),
    "knn": Entry(say("Nearest neighbours"), neighbours.KNeighborsClassifier, neighbours.KNeighborsRegressor),
    "bayes": Entry(say("Naive Bayes"), bayes.GaussianNB, None),
    "mlp": Entry(say("Multilayer perceptron"), "MLPClassifier", "MLPRegressor"),
    "self-training": Entry(say("Self-training"), semi.SelfTrainingClassifier, None),
    "propagation": Entry(say("Label propagation"), semi.LabelPropagation, None),
}
GIVEN_ALPHA = {"ridge": squares.Ridge, "lasso": lasso.Lasso}
NOT_COMPARED = ("logistic", "sgd", "mlp", "self-training", "propagation")  # Slow, or others stand for them.
RATES = {"sgd": "eta0", "mlp": "learning_rate_init"}  # Where `learning_rate` names a schedule.
TITLES = {name: entry.title for name, entry in MODELS.items()}
EVERYWHERE = ("random_state", "n_jobs", "engine")  # Settings that a model may lack without complaint.


def suited_to(task: Task | None) -> list[str]:
    return [
        name for name, entry in MODELS.items() if (entry.classifier if task == "classification" else entry.regressor)
    ]


def make(name: str, task: Task | None, settings: Mapping[str, Any], is_strict: bool = True) -> Any:
    """Unless `is_strict`, settings that the model does not have are passed over."""
    entry = MODELS[one_of("model", name, list(MODELS))]
    if name not in suited_to(task):
        if task == "classification":
            raise InputError(say("{model} predicts numbers, not classes. See --task.", model=entry.title), "model")
        raise InputError(say("{model} predicts classes, not numbers.", model=entry.title), "model")
    kind = GIVEN_ALPHA.get(name) if "alpha" in settings else None
    kind = kind or (entry.classifier if task == "classification" else entry.regressor)
    model = (model_class(kind) if isinstance(kind, str) else kind)()
    known = model.get_params(deep=False)
    settings = {"standardize": True, **settings} if "standardize" in known else settings
    if name == "mlp":  # scikit-learn's defaults leave a small table half learned, and a large one overfitted.
        settings = {"learning_rate_init": 0.01, "alpha": 0.01, **settings}
    if name in RATES:
        settings = {
            RATES[name] if key == "learning_rate" and not isinstance(value, str) else key: value
            for key, value in settings.items()
        }
    for setting in settings:
        if is_strict and setting not in known and setting not in EVERYWHERE:
            message = say("{model} has no setting {name}.", model=entry.title, name=quoted(setting))
            raise InputError(sentences(message, suggestion(setting, known)))
    return model.set_params(**{setting: value for setting, value in settings.items() if setting in known})


def title_of(model: Any) -> Any:
    titles = {kind: entry.title for entry in MODELS.values() for kind in entry[1:]}
    return (titles | {kind: TITLES[name] for name, kind in GIVEN_ALPHA.items()}).get(type(model)) or titles.get(
        type(model).__name__, type(model).__name__
    )
