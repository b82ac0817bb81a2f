"""What the process that `forks` forks from has imported."""

import gc
from importlib import import_module

MODULES = (
    "bridge.cli.init",
    "bridge.cli.main",
    "bridge.cli.run",
    "bridge.cli.serve",
    "channels.email.channel",
    "channels.email.setup",
    "channels.slack.channel",
    "channels.slack.setup",
    "psycopg",
    "sqlalchemy.dialects.postgresql.psycopg",
    "uvloop",
)

for name in MODULES:
    import_module(name)
gc.freeze()  # or each fork would copy the pages that its collector looks through
