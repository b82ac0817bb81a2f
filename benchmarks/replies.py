"""How typed replies are read, by a running server, on a file of cases.

    python -m benchmarks.replies CASES.json [--show]

The file lists `{id, kind, question, reply, expected}`, as tests/channels/replies.json does. `question` is the arguments
of `request_input`. A reply by mail has `text`, `html` or both, in which QUOTE and SUBJECT stand for our own mail, and
may have `headers`, `charset`, `charset_label`, `quote_from`, `text_edits` and `html_edits`. A reply in Slack has
`slack` (`dm` or `channel`), `text` and `event`. `expected` is one of:

- `values`: that pick, at once or after one read-back, and then at once the next time. Of the kind `everyday`,
  it may also be offered, by "Did you mean";
- `keeps`: still open, or own words that hold this;
- `text`: exactly these words, as a comment or as the answer;
- `open`: still open.
"""

import argparse
import asyncio
import json
import logging
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.fakes import reply_cases
from tests.world import World


async def measure(cases: list[dict], show: bool) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for surface in dict.fromkeys(map(reply_cases.surface_of, cases)):
        with tempfile.TemporaryDirectory() as folder:
            async with World(Path(folder)) as world:
                await reply_cases.start(world, surface)
                for case in (case for case in cases if reply_cases.surface_of(case) == surface):
                    played, expected = await reply_cases.play(world, case), case["expected"]
                    right = played.is_right(expected, may_offer=case["kind"] == "everyday")
                    is_pick = "values" in expected
                    is_taken = is_pick and played.is_taken(expected)
                    counts[case["kind"]].update(
                        cases=1,
                        right=right,
                        false=played.is_false(expected),
                        picks=is_pick,
                        taken=is_taken,
                        offered=is_pick and right and not is_taken,
                        at_once=is_taken and played.again is None,
                    )
                    if show and not right:
                        got = played.again or played.last
                        print(f"{case['id']}: expected {expected}, got {got['answer']} and {got['comments']}")
    return counts


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("cases", type=Path)
    arguments.add_argument("--show", action="store_true", help="print each miss")
    given = arguments.parse_args()
    logging.disable(logging.WARNING)
    counts = asyncio.run(measure(json.loads(given.cases.read_text(encoding="utf-8")), given.show))
    total = sum(counts.values(), Counter())
    print(f"{'kind':<18}{'cases':>6}{'right':>7}{'false':>7}{'picks at once':>15}")
    for kind, count in [*counts.items(), ("all", total)]:
        print(f"{kind:<18}{count['cases']:>6}{count['right']:>7}{count['false']:>7}{count['at_once']:>15}")
    print(f"Of {total['picks']} picks, {total['taken']} were taken, at once or after one read-back,", end=" ")
    print(f"and {total['offered']} were offered.")
    return int(total["right"] < total["cases"] or total["taken"] < 0.7 * total["picks"])


if __name__ == "__main__":
    raise SystemExit(main())
