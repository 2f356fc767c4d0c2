"""The lessons of the learning chapter."""

from tuiyan.lessons.learn.fitting import FIT, PREDICT, fit, predict
from tuiyan.lessons.learn.points import CURVE, PLANE, curve, plane
from tuiyan.lessons.learn.trees import BOOST, FOREST, TREE, boost, forest, tree

LESSONS = [FIT, PREDICT, TREE, FOREST, BOOST, PLANE, CURVE]
__all__ = ["LESSONS", "boost", "curve", "fit", "forest", "plane", "predict", "tree"]
