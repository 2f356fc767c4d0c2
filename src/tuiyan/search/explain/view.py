"""A picture that follows a search."""

from tuiyan.core.language import say
from tuiyan.search.explain.ledger import Visit
from tuiyan.search.result import Result

LEGEND = (("open", say("in OPEN")), ("current", say("current")), ("closed", say("expanded")), ("path", say("path")))


class View:
    """Each method is called just after its step has been added. A view overrides those that it can show."""

    def next_step(self) -> None:
        """Take back what was lit for one step only."""

    def restart(self) -> None:
        """A round begins."""

    def consider(self, visit: Visit, is_fault: bool) -> None:
        """A child was generated. `is_fault`: the heuristic is inconsistent on the way to it."""

    def mark(self, visit: Visit, look: str) -> None:
        """A node became "open", "current" or "closed"."""

    def replace(self, earlier: Visit) -> None:
        """Another way to the same state has taken over."""

    def cut(self, visit: Visit) -> None:
        """A child was beyond the bound."""

    def solved(self, path: list[Visit], result: Result) -> None:
        """`path` is empty if the recording ended before the goal."""
