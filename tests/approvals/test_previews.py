"""How a tool call is drawn for the person who approves it."""

import pytest

from bridge.approvals import preview
from bridge.approvals.arguments import ApprovalArguments


def describe(tool, given, folder):
    return preview.describe(ApprovalArguments(tool=tool, input=given, folder=folder))


def test_a_command_is_shown_whole_with_nothing_invisible():
    question, context, _ = describe("Bash", {"command": "ls\u202e\u200d\u00a0é\r```", "sandbox": False}, None)
    assert "ls⟨U+202E⟩⟨U+200D⟩⟨U+00A0⟩é⟨U+000D⟩```" in question
    assert context.startswith("````sh\nls⟨U+202E⟩")
    assert "sandbox: false" in context


def test_an_edit_is_shown_as_a_diff_with_its_other_arguments():
    _, context, _ = describe(
        "Edit", {"file_path": "a.py", "old_string": "a\nb", "new_string": "a\nc", "replace_all": True}, None
    )
    assert all(part in context for part in ('file_path: "a.py"', "replace_all: true", "```diff\n a\n-b\n+c\n```"))


@pytest.mark.parametrize(
    "content", ["x" * 80_000, "`" * 40_000, "\u200b" * 20_000], ids=["long", "fences", "invisible"]
)
def test_a_cut_is_never_silent(content):
    question, context, _ = describe("Write", {"file_path": "a", "content": content}, "/srv")
    assert "characters are cut" in question
    assert "characters are cut" in context[:200]
    assert len(context) <= 50_000


def test_a_plan_is_shown_as_markdown():
    question, context, _ = describe("ExitPlanMode", {"plan": "# Plan\n\n- Sand\n- Paint"}, None)
    assert "plan" in question
    assert context == "# Plan\n\n- Sand\n- Paint"


def test_a_patch_is_shown_as_a_diff():
    assert describe("apply_patch", {"command": "-a\n+b"}, None)[1] == "```diff\n-a\n+b\n```"


def test_a_written_file_is_shown_as_a_diff():
    assert describe("write_file", {"content": "a\nb"}, None)[1] == "```diff\n+a\n+b\n```"


def test_any_text_of_several_lines_is_shown_as_a_block():
    assert describe("mail", {"to": "a", "my_text": "Hi\nBye"}, None)[1].endswith("my_text:\n```\nHi\nBye\n```")
