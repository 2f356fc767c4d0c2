"""The lessons that come before the course."""

from tuiyan.lessons.basics.warming import BAYES, DICE, MATRIX, QUEUES, SLOPE, bayes, dice, matrix, queues, slope

LESSONS = [SLOPE, DICE, BAYES, MATRIX, QUEUES]
__all__ = ["LESSONS", "bayes", "dice", "matrix", "queues", "slope"]
