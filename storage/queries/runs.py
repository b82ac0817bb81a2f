"""Runs."""

from storage.engine.rows import Rows
from storage.models import Run

_rows = Rows(Run)
find, get, add, change = _rows.find, _rows.get, _rows.add, _rows.change
