"""The lessons of the learning chapter."""

from tuiyan.lessons.learn.fitting import FIT, PREDICT, fit, predict
from tuiyan.lessons.learn.generalising import BIAS, INSPECT, OVERFIT, bias, inspect, overfit
from tuiyan.lessons.learn.learners import BAYES, NEIGHBOURS, RULES, SEMI, bayes, neighbours, rules, semi
from tuiyan.lessons.learn.linear import FRAME, LINE, LOGISTIC, PENALTY, frame, line, logistic, penalty
from tuiyan.lessons.learn.points import CURVE, PLANE, curve, plane
from tuiyan.lessons.learn.trees import BOOST, FOREST, TREE, boost, forest, tree
from tuiyan.lessons.learn.unlabelled import CLUSTER, PCA, cluster, pca

LESSONS = [FRAME, LINE, LOGISTIC, OVERFIT, BIAS, PENALTY, TREE, FOREST, BOOST, NEIGHBOURS, BAYES, PLANE, CURVE]
LESSONS += [CLUSTER, PCA, SEMI, RULES, INSPECT, FIT, PREDICT]
__all__ = [
    "LESSONS",
    "bayes",
    "bias",
    "boost",
    "cluster",
    "curve",
    "fit",
    "forest",
    "frame",
    "inspect",
    "line",
    "logistic",
    "neighbours",
    "overfit",
    "pca",
    "penalty",
    "plane",
    "predict",
    "rules",
    "semi",
    "tree",
]
