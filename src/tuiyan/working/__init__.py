"""The working: steps made of sentences and formulas, with the tables and scenes that change along with them."""

from tuiyan.working.formulas import Formula, formula
from tuiyan.working.model import Step, Working
from tuiyan.working.source import Code
from tuiyan.working.tables import Table
from tuiyan.working.timeline import Handle, Item

__all__ = ["Code", "Formula", "Handle", "Item", "Step", "Table", "Working", "formula"]
