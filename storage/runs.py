"""Runs."""

from storage.models import Run
from storage.rows import Rows

_rows = Rows(Run)
find, get, add, change = _rows.find, _rows.get, _rows.add, _rows.change
