"""Claude Code's hook output. `askbridge hook` uses it too, so it imports nothing heavy."""

import json

EVENTS = ("PreToolUse", "PermissionRequest")


def as_text(event: str, decision: dict[str, object]) -> str:
    return json.dumps(_output(event, decision))


def _output(event: str, decision: dict[str, object]) -> dict[str, object]:
    """`decision` has `behavior`, and `updatedInput` or `message`."""
    if event == "PermissionRequest":
        return {"hookSpecificOutput": {"hookEventName": event, "decision": decision}}
    reason = decision.get("message", "Answered through askbridge.")
    verdict = {"hookEventName": event, "permissionDecision": decision["behavior"], "permissionDecisionReason": reason}
    return {"hookSpecificOutput": verdict | {name: decision[name] for name in decision.keys() & {"updatedInput"}}}
