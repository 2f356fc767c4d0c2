"""Go: rules, game records and an engine. `docs/go.md` is the manual."""

from tuiyan.go.board import BLACK, EMPTY, WHITE
from tuiyan.go.engine.player import Analysis, Engine
from tuiyan.go.engine.priors import Weights
from tuiyan.go.engine.training import learn_weights
from tuiyan.go.features import planes, turned, turned_moves
from tuiyan.go.game import Go
from tuiyan.go.gtp import Session
from tuiyan.go.lookup import Index
from tuiyan.go.position import Position
from tuiyan.go.records import Record, read_record, read_records, record_of
from tuiyan.go.reviewing import Review, review
from tuiyan.go.scoring import Count, settle

__all__ = [
    "BLACK",
    "EMPTY",
    "WHITE",
    "Analysis",
    "Count",
    "Engine",
    "Go",
    "Index",
    "Position",
    "Record",
    "Review",
    "Session",
    "Weights",
    "learn_weights",
    "planes",
    "read_record",
    "read_records",
    "record_of",
    "review",
    "settle",
    "turned",
    "turned_moves",
]
