"""Users' files: bytes, text, tables and the numbers in them."""

from tuiyan.files.source import Source
from tuiyan.files.tables import Row, Table, read_tables

__all__ = ["Row", "Source", "Table", "read_tables"]
