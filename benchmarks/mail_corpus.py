"""How well replies are read, on a folder of sample mail.

    python -m benchmarks.mail_corpus FOLDER [--show]

FOLDER/index.json lists `{file, kind: reply|bounce|auto, form: eml|text|html, expected}`. A reply is read exactly
when its words equal the expected text, spaces at the ends of lines and of the whole aside.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from channels.email.inbound import parse


def as_message(path: Path, form: str) -> bytes:
    subtype = {"text": "plain", "html": "html"}.get(form)
    header = f"From: sample@example.test\nContent-Type: text/{subtype}; charset=utf-8\n\n" if subtype else ""
    return header.encode() + path.read_bytes()


def tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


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
            words, _ = parse.own_words(mail.text or "", [mail.display_name, mail.address])
            exact = tidy(words) == tidy(entry["expected"])
            count.update(replies=1, expected=1, exact=exact)
            miss = None if exact else f"read {words[-160:]!r}, expected {entry['expected'][-80:]!r}"
        if miss and given.show:
            print(f"{entry['file']}: {miss}")
    print(f"Bounces and automatic messages taken for a person's: {count['taken']} of {count['machine']}")
    print(f"Replies taken for a machine's: {count['ignored']} of {count['replies']}")
    print(f"Replies read exactly: {count['exact']} of {count['expected']} ({count['exact'] / count['expected']:.0%})")
    return int(count["taken"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
