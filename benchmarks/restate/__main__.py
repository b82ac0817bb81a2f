"""askbridge on SQLite beside Restate, over REST, with 2,000 approvals waiting on each.

    python -m benchmarks.restate [--rounds N] [--seconds S] [--with-cards]

It starts itself again in a network namespace with nothing but loopback, and both servers run there.
"""

import argparse
import json
import os
import sys
from collections import defaultdict

from benchmarks.figures import Figures, print_figures, print_ratios
from benchmarks.restate import offline, server, turns
from benchmarks.rig import SECONDS
from bridge.service import http_server

arguments = argparse.ArgumentParser(description=__doc__)
arguments.add_argument("--rounds", type=int, default=5)
arguments.add_argument("--seconds", type=float, default=SECONDS, help="of each round of a rate")
arguments.add_argument("--with-cards", action="store_true", help="also an askbridge that posts and redraws every card")
arguments.add_argument("--json", action="store_true", help="print each figure's rounds")
arguments.add_argument("--entered", action="store_true", help=argparse.SUPPRESS)
given = arguments.parse_args()

if not (server.TOOLS / ".installed").exists():
    sys.exit("Restate is not installed. Run: make .tools/restate/.installed")
if not given.entered:
    again = [*offline.ENTER, sys.executable, "-m", "benchmarks.restate", "--entered", *sys.argv[1:]]
    os.execvp(again[0], again)

figures: Figures = defaultdict(list)
http_server.run(turns.measure(figures, given.rounds, given.seconds, with_cards=given.with_cards))
if given.json:
    print(json.dumps(figures))
else:
    print_figures(figures)
    print_ratios(figures, turns.RATIOS)
