"""Reading the team file's rules. A mistake is reported with its rule's name and the fix."""

import difflib
import re
from collections.abc import Collection, Iterator
from typing import Any, cast

from bridge.approvals.rules import presets, shell
from bridge.approvals.rules.book import RuleBook
from bridge.approvals.rules.model import Decision, Rate, Rule
from bridge.settings import rule_checks, rule_conditions
from bridge.settings.rule_conditions import Mistake, texts

LONGEST_NAME = 100
LONGEST_REASON = 500
ANY_INPUT = "any input"
KEYS = (
    *("name", "agent", "project", "tool", "command", "preset", "when", "then"),
    *("route", "grant", "at_most", "reason", "matches", "misses"),
)
_WITH_ARGUMENT = re.compile(r"(\w+)\(.*\)")  # as Claude Code's own settings have it
_DECISIONS = ("allow", "ask", "deny")
_ONLY_WITH = {"route": "ask", "grant": "ask", "at_most": "allow"}
_SECONDS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3_600, "hour": 3_600}
_SECONDS |= {"d": 86_400, "day": 86_400}
LONGEST_WINDOW = 31 * 86_400


def parse_rules(entries: object, routes: Collection[str]) -> tuple[RuleBook, list[str]]:
    """Give the rules, and a line for each that has a mistake."""
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        return RuleBook(), ["rules: begin each rule with [[rules]], in double brackets."]
    rules: dict[str, Rule] = {}
    problems = []
    for number, entry in enumerate(entries, start=1):
        try:
            rule = _rule(entry, routes)
            if rule.name in rules:
                raise Mistake("another rule has this name. Give each its own.")
            rule_checks.check(rule, _examples(entry, "matches"), _examples(entry, "misses"))
            rules[rule.name] = rule
        except Mistake as mistake:
            called = f"“{entry['name']}”" if isinstance(entry.get("name"), str) else str(number)
            problems.append(f"rule {called}: {mistake}")
    return RuleBook(rules.values()), problems


def _rule(entry: dict[str, Any], routes: Collection[str]) -> Rule:
    for key in entry:
        _require_known(key, KEYS, "key")
    name = _text(entry, "name", LONGEST_NAME)
    if name is None:
        raise Mistake('it has no name. Add one, like name = "everyday coding".')
    then = _text(entry, "then", LONGEST_NAME)
    if then is None:
        raise Mistake('it does not say what happens. Add then = "allow", "ask" or "deny".')
    then = _require_known(then.lower(), _DECISIONS, "decision")
    for key, needed in _ONLY_WITH.items():
        if key in entry and then != needed:
            raise Mistake(f'`{key}` goes only with then = "{needed}". Remove it, or change `then`.')
    if "command" in entry and "preset" in entry:
        raise Mistake("it has both `command` and `preset`. Make two rules of it.")
    route = _text(entry, "route", LONGEST_NAME)
    return Rule(
        name=name,
        then=cast("Decision", then),
        agents=_listed(entry, "agent"),
        projects=_listed(entry, "project"),
        tools=_listed(entry, "tool"),
        commands=tuple(map(_first_words, _listed(entry, "command"))),
        presets=tuple(_require_known(each.lower(), presets.NAMES, "preset") for each in _listed(entry, "preset")),
        conditions=tuple(rule_conditions.parse(entry["when"])) if "when" in entry else (),
        route=route and _require_known(route, routes, "route"),
        offers_any_input=_offers_any_input(entry),
        at_most=_rate(entry["at_most"]) if "at_most" in entry else None,
        reason=_text(entry, "reason", LONGEST_REASON),
    )


def _require_known(value: str, known: Collection[str], what: str) -> str:
    if value in known:
        return value
    if close := difflib.get_close_matches(value.lower(), list(known), 1):
        raise Mistake(f"unknown {what} `{value}`. Did you mean `{close[0]}`?")
    raise Mistake(f"unknown {what} `{value}`. Choose from: {', '.join(known)}.")


def _text(entry: dict[str, Any], key: str, longest: int) -> str | None:
    value = entry.get(key)
    if value is None:
        return None
    if not isinstance(value, str) or not 0 < len(value.strip()) <= longest:
        raise Mistake(f"`{key}` takes text in quotes, of 1 to {longest} characters.")
    return " ".join(value.split())


def _listed(entry: dict[str, Any], key: str) -> tuple[str, ...]:
    if key not in entry:
        return ()
    found = tuple(text.strip() for text in texts(entry[key], f"`{key}`"))
    if not all(found):
        raise Mistake(f"`{key}` has an empty entry, which can never match. Fill it in, or remove it.")
    if key == "tool" and (wrapped := next(filter(None, (_WITH_ARGUMENT.fullmatch(text) for text in found)), None)):
        fix = f'Write tool = "{wrapped[1]}", and put the rest in `command` or `when`.'
        raise Mistake(f"`tool` can never match `{wrapped[0]}`. {fix}")
    joined = next((text for text in found if re.search("[,|]", text)), None)
    if joined and key in ("agent", "tool", "preset"):
        parts = ", ".join(f'"{part.strip()}"' for part in re.split("[,|]", joined))
        raise Mistake(f"`{key}` can never match `{joined}`. For several, write a list: {key} = [{parts}].")
    return found


def _first_words(written: str) -> tuple[str, ...]:
    line = shell.parse(written)
    if any(word.is_glob for command in line.commands for word in command):
        raise Mistake(f"`command` takes first words, and no pattern such as `{written}`. Any words may follow them.")
    if not line.is_plain or len(line.commands) > 1 or re.search(r"[;&|<>]\s*$|\s[12]?>", written):
        raise Mistake(f"`command` can never match `{written}`. Give the first words of one command, or a list of such.")
    return tuple(word.text for word in line.commands[0])


def _offers_any_input(entry: dict[str, Any]) -> bool:
    if "grant" in entry and str(entry["grant"]).strip().lower() != ANY_INPUT:
        raise Mistake(f'`grant` can only be "{ANY_INPUT}".')
    return "grant" in entry


def _rate(value: object) -> Rate:
    written = str(value).strip()
    match = re.fullmatch(r"(\d{1,9}) ?/ ?(\d{0,6}) ?([a-z]+)", written.lower())
    unit = match and (_SECONDS.get(match[3]) or _SECONDS.get(match[3].removesuffix("s")))
    if not match or not unit:
        raise Mistake(f'`at_most` takes a rate such as "20/h", "5/10m" or "100/d", and not `{written}`.')
    seconds = int(match[2] or 1) * unit
    if int(match[1]) == 0 or not 0 < seconds <= LONGEST_WINDOW:
        raise Mistake("`at_most` must allow at least one call, in a time of up to 31 days.")
    return Rate(int(match[1]), seconds, written)


def _examples(entry: dict[str, Any], key: str) -> Iterator[str | dict[str, Any]]:
    given = entry.get(key, [])
    for example in given if isinstance(given, list) else [given]:
        if not isinstance(example, str | dict):
            raise Mistake(f"`{key}` takes commands in quotes, or inputs such as {{ amount = 12 }}.")
        yield example
