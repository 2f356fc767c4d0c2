"""AlphaGo and AlphaZero: learning from game records, and from self-play. `docs/zero.md` is the manual."""

from tuiyan.neural import deep  # noqa: F401 (it says what to install, if PyTorch is missing)
from tuiyan.zero.guidance import Guided
from tuiyan.zero.imitation import imitate
from tuiyan.zero.network import Network, load
from tuiyan.zero.players import Player
from tuiyan.zero.reinforcement import improve
from tuiyan.zero.runs import Generation, Run, train

__all__ = ["Generation", "Guided", "Network", "Player", "Run", "imitate", "improve", "load", "train"]
