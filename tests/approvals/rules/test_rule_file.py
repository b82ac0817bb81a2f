"""A mistake in a rule is refused with its name and the fix."""

import pytest

from bridge.settings.environment import ConfigError
from tests.approvals.rules.judging import EVERYDAY, FINANCE, NO_PUBLISHING, REFUNDS, book


def test_a_file_may_hold_only_rules():
    assert [rule.name for rule in book(EVERYDAY + NO_PUBLISHING).rules] == ["everyday coding", "no publishing"]


def test_examples_may_be_inputs():
    assert len(book(FINANCE + REFUNDS + "matches = [{ amount = 500.01 }]\nmisses = ['{\"amount\": 5}']").rules) == 2


@pytest.mark.parametrize(
    ("lines", "fix"),
    [
        ('then = "allow"\ntools = "a"', "unknown key `tools`. Did you mean `tool`?"),
        ('then = "allow"\npreset = "readonly"', "Did you mean `read-only`?"),
        ('then = "allow"\npreset = "checks, edits"', 'preset = ["checks", "edits"]'),
        ('then = "ask"\nroute = "finanse"', "Did you mean `finance`?"),
        ('then = "block"', "Choose from: allow, ask, deny"),
        ('tool = "a"', "Add then ="),
        ('then = "allow"\nroute = "finance"', 'goes only with then = "ask"'),
        ('then = "ask"\ngrant = "all"', 'can only be "any input"'),
        ('then = "allow"\nat_most = 20', 'a rate such as "20/h"'),
        ('then = "allow"\nat_most = "0/h"', "at least one call"),
        ('then = "allow"\ntool = []', "can never match"),
        ('then = "deny"\ncommand = "make && npm publish"', "first words of one command"),
        ('then = "deny"\ntool = "Bash(npm publish:*)"', 'Write tool = "Bash"'),
        ('then = "deny"\ncommand = "npm run *"', "no pattern"),
        ('then = "deny"\ntool = "Edit"\ncommand = "rm"', "Edit runs no command"),
        ('then = "allow"\ntool = "refund"\npreset = "checks"', "cover none of its tools"),
        ('then = "allow"\nwhen.amount = 5', "needs a test"),
        ('then = "allow"\nwhen.amount = { maximum = 5 }', "Did you mean `max`?"),
        ('then = "allow"\nwhen.amount = { max = "5" }', "no quotes"),
        ('then = "allow"\nwhen.amount = { max = nan }', "takes a number"),
        ('then = "allow"\nwhen.amount = { min = 9, max = 5 }', "can never match"),
        ('then = "allow"\nwhen.amount = { above = 5, max = 5 }', "can never match"),
        ('then = "allow"\nwhen.amount = { is = "a", max = 5 }', "can never match"),
        ('then = "allow"\nwhen.amount = { one_of = [] }', "can never match"),
        ('then = "deny"\ncommand = "npm publish"\nmatches = ["npm pack"]', "`npm pack`, which the rule does not match"),
        ('then = "allow"\npreset = "checks"\nmisses = ["pytest"]', "`pytest`, which the rule does match"),
    ],
)
def test_a_mistake_is_refused(lines, fix):
    with pytest.raises(ConfigError) as refusal:
        book(f'{FINANCE}\n[[rules]]\nname = "mine"\n{lines}')
    assert (str(refusal.value).startswith("team.toml: rule “mine”: "), fix in str(refusal.value)) == (True, True)


def test_two_rules_cannot_share_a_name():
    with pytest.raises(ConfigError, match="another rule has this name"):
        book(EVERYDAY + EVERYDAY)


def test_single_brackets_are_explained():
    with pytest.raises(ConfigError, match="double brackets"):
        book('[rules]\nname = "mine"')
