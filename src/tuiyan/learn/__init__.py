"""Learning from tables. The models are scikit-learn estimators. `docs/learn.md` is the manual."""

from tuiyan.learn.base import load
from tuiyan.learn.evaluation import Evaluation, evaluate
from tuiyan.learn.tables import read_table
from tuiyan.learn.trees.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from tuiyan.learn.trees.decision import DecisionTreeClassifier, DecisionTreeRegressor
from tuiyan.learn.trees.forest import RandomForestClassifier, RandomForestRegressor

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "Evaluation",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "evaluate",
    "load",
    "read_table",
]
