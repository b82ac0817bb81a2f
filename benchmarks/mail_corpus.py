"""How well replies are read, on a folder of sample mail.

    python -m benchmarks.mail_corpus FOLDER [--show]

FOLDER/index.json lists `{file, kind: reply|bounce|auto, form: eml|text|html, expected}`. We sent none of this mail,
so its quotes count as the writer's too. A reply loses words if a word of the expected text is missing from theirs.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from channels.email.inbound import parse, quotes
from tests.channels.email.reading import invoice


def as_message(path: Path, form: str) -> bytes:
    subtype = {"text": "plain", "html": "html"}.get(form)
    header = f"From: sample@example.test\nContent-Type: text/{subtype}; charset=utf-8\n\n" if subtype else ""
    return header.encode() + path.read_bytes()


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--show", action="store_true", help="print each miss")
    given = arguments.parse_args()
    count: Counter[str] = Counter()
    for entry in json.loads((given.folder / "index.json").read_text(encoding="utf-8")):
        mail = parse.parse(as_message(given.folder / entry["file"], entry["form"]))
        miss = None
        if entry["kind"] != "reply":
            count.update(machine=1, taken=mail.kind == "person")
            miss = "taken for a person's" if mail.kind == "person" else None
        elif mail.kind != "person":
            count.update(replies=1, ignored=1, expected=entry["expected"] is not None)
            miss = f"taken for {mail.kind}"
        elif entry["expected"] is None:
            count.update(replies=1)
        else:
            lost = words(entry["expected"]) - words(quotes.theirs(mail, invoice().sent).text)
            count.update(replies=1, expected=1, lost=bool(lost))
            miss = f"lost {list(lost)[:20]}" if lost else None
        if miss and given.show:
            print(f"{entry['file']}: {miss}")
    print(f"Bounces and automatic messages taken for a person's: {count['taken']} of {count['machine']}")
    print(f"Replies taken for a machine's: {count['ignored']} of {count['replies']}")
    print(f"Replies that lost words: {count['lost']} of {count['expected']}")
    return int(count["taken"] + count["lost"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
