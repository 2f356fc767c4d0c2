"""The lessons of the Go chapter."""

from tuiyan.lessons.go.engines import GTP, LEARN, MATCH, gtp, learn, match
from tuiyan.lessons.go.playing import PLAY, play
from tuiyan.lessons.go.studying import LOOKUP, REVIEW, SCORE, WHY, lookup, review, score, why

LESSONS = [WHY, LOOKUP, PLAY, SCORE, REVIEW, LEARN, MATCH, GTP]
__all__ = ["LESSONS", "gtp", "learn", "lookup", "match", "play", "review", "score", "why"]
