"""Exercises: set them, mark them, and test a student's own code. The manual is `docs/quiz.md`."""

from tuiyan.quiz.checking import Verdict, check
from tuiyan.quiz.exercise import Exercise, Part
from tuiyan.quiz.kinds import KINDS, exercise
from tuiyan.quiz.marking import Mark, mark

__all__ = ["KINDS", "Exercise", "Mark", "Part", "Verdict", "check", "exercise", "mark"]
