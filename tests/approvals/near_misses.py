"""Inputs that differ from each other as little as can be, and the check that nothing takes one for another."""

import json
import random
import re

from tests.fakes import slack_rules as rules
from tests.world import eventually

TEXTS = ["ls", "ls ", " ls", "ls\n", "\nls", "ls\t", "ls\r", "l\u200bs", "l⟨U+200B⟩s", "", " ", "LS", "a\nb", "a \nb"]
TEXTS += ["a\\nb", "a\r\nb", "a: 1", "+ls", "ls\n```", "12", "true", "ls\u00a0"]
VALUES = [*map(json.dumps, TEXTS), "12", "12.5", "-12", "true", "null", "[]", "{}", "[12]", '["ls"]', '{"a": 1}']
EXACT_NUMBERS = ["12.0", "12.50", "12.000000000000000001", "1e400", "12e0", "9007199254740993", "9007199254740992"]
KEYS = ["command", "path", "a", "a ", "A", "old_string", "new_string", "edits", "url", "a: 1"]


def inputs(seed, count, *, exact_numbers=True):
    """Give different inputs, as JSON text. Each is an earlier one with one argument added, removed or changed."""
    chance, values = random.Random(seed), VALUES + EXACT_NUMBERS * exact_numbers
    found = [{"command": '"ls"'}]
    while len(found) < count:
        near = dict(chance.choice(found))
        key = chance.choice([*near, *near, chance.choice(KEYS)])
        if chance.random() < 0.15:
            near.pop(key, None)
        else:
            near[key] = chance.choice(values)
        if near not in found:
            found.append(near)
    return ["{" + ", ".join(f"{json.dumps(key)}: {value}" for key, value in each.items()) + "}" for each in found]


def as_seen(text):
    """Drop what a person cannot tell apart: the blanks that end a line, and empty lines."""
    return re.sub(r"\s*\n", "\n", text).strip()


async def assert_nothing_is_shared(world, count):
    """So many different calls wait. Each must have a card of its own, and a grant on each must allow only that one."""
    await eventually(lambda: len(world.slack.cards()) >= count)
    await world.settle()
    cards = world.slack.cards()
    texts = [as_seen(rules.shown({"blocks": card["blocks"][1:]})) for card in cards]  # the first has the ref
    assert (len(cards), [text for text in texts if texts.count(text) > 1]) == (count, [])
    for card in cards:
        assert "Allow" in rules.labels(card), rules.shown(card)
        await world.people.click(card, "Allow for this session")
    assert (len(await world.events("answered")), await world.events("grant_used")) == (count, [])
