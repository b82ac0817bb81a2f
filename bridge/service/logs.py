"""Logging. A message is a stable event name; details go in fields, and never hold a secret or question text."""

import json
import logging
import re
import sys
import traceback

from bridge.core.events import iso

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}
# A second line of defence, for what libraries log.
_SECRETS = re.compile(r"\b(?:xox[a-z]-|xapp-|abk_|whsec_)[\w+/=-]+|(?<![a-z0-9])[a-z2-7]{26}(?![a-z0-9])")
# At INFO these log addresses, payloads or mail; the MCP SDK quotes malformed requests even in warnings.
_LIBRARIES = {"httpx": "WARNING", "httpx2": "WARNING", "httpcore": "WARNING", "httpcore2": "WARNING", "mcp": "ERROR"}
_LIBRARIES |= {"alembic": "WARNING", "imapclient": "WARNING"}
_LIBRARIES |= {"uvicorn": "WARNING", "sse_starlette": "WARNING", "python_multipart": "ERROR", "asyncio": "WARNING"}


class Formatter(logging.Formatter):
    """Writes a record as one line of JSON or text, with anything that looks like a secret removed."""

    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own text may quote what it choked on, so only its type and place are logged.
            fields |= {
                "exception": type(error).__name__,
                "traceback": "".join(traceback.format_tb(error.__traceback__)),
            }
        at, level, event = iso(record.created), record.levelname.lower(), record.getMessage()
        if self._as_json:
            line = json.dumps({"at": at, "level": level, "event": event, "logger": record.name, **fields}, default=str)
        else:
            line = " ".join([str(at), level, event, *(f"{name}={value}" for name, value in fields.items())])
        return _SECRETS.sub("[secret]", line)


def configure(log_format: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(as_json=log_format == "json" or (log_format == "auto" and not sys.stderr.isatty())))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    for name, library_level in _LIBRARIES.items():
        logging.getLogger(name).setLevel(library_level)
