"""The receipts of forms on pages."""

from storage.engine.rows import Rows
from storage.models import FormReceipt

_rows = Rows(FormReceipt, "key")
find, add, remove = _rows.find, _rows.add, _rows.remove
