"""The lessons on AlphaGo and AlphaZero."""

from tuiyan.lessons.zero.records import IMITATE, IMPROVE, POLICY, imitate, improve, policy
from tuiyan.lessons.zero.self_play import PLAY, TRAIN, play, train

LESSONS = [IMITATE, POLICY, IMPROVE, TRAIN, PLAY]
__all__ = ["LESSONS", "imitate", "improve", "play", "policy", "train"]
