"""The models by their short names."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from tuiyan.core.errors import InputError, one_of, quoted, suggestion
from tuiyan.core.language import Text, say, sentences
from tuiyan.learn.tables import Task
from tuiyan.learn.trees import boosting, decision, forest

Name = Literal["boosting", "forest", "tree"]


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
}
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
        raise InputError(say("{model} predicts classes, not numbers.", model=entry.title), "model")
    model = (entry.classifier if task == "classification" else entry.regressor)()
    known = model.get_params(deep=False)
    for setting in settings:
        if is_strict and setting not in known and setting not in EVERYWHERE:
            message = say("{model} has no setting {name}.", model=entry.title, name=quoted(setting))
            raise InputError(sentences(message, suggestion(setting, known)))
    return model.set_params(**{setting: value for setting, value in settings.items() if setting in known})


def title_of(model: Any) -> Any:
    return next((entry.title for entry in MODELS.values() if type(model) in entry[1:]), type(model).__name__)
