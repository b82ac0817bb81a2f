"""A decision as a Markdown file, in the MADR format."""

import json
import re

from bridge.decisions.records import DecisionView
from channels.text.plain import one_line
from storage.queries import decisions as stored_decisions


def file_name(decision: DecisionView) -> str:
    """Name a file with only letters, digits and dashes, so that no title can lead out of the folder."""
    slug = "-".join(re.findall(r"[a-z0-9]+", " ".join(stored_decisions.terms(decision["title"]))))[:60].strip("-")
    return f"{decision['number']:04}-{slug or 'decision'}.md"


def markdown(decision: DecisionView, routes: list[str]) -> str:
    front = {
        "id": decision["id"],
        "kind": decision["kind"],
        "status": f"superseded by {decision['supersededBy']}" if decision["supersededBy"] else decision["status"],
        "date": decision["at"][:10],
        "decision-makers": decision["by"],
        "via": decision["via"],
        "project": decision["project"],
        "routes": routes,
        "task": decision["taskId"],
        "supersedes": decision["supersedesId"],
    }
    options = decision["options"] or []
    arguments = [
        f"### {one_line(option['title'])}\n\n"
        + "\n".join(
            [
                *(f"* Good, because {pro}" for pro in option["pros"]),
                *(f"* Bad, because {con}" for con in option["cons"]),
            ]
        )
        for option in options
        if option["pros"] or option["cons"]
    ]
    sections = {
        "## Context and Problem Statement": decision["context"],
        "## Considered Options": "\n".join(f"* {one_line(option['title'])}" for option in options),
        "## Decision Outcome": decision["outcome"],
        "### Consequences": decision["consequences"],
        "### Confirmation": decision["confirmation"],
        "## Pros and Cons of the Options": "\n\n".join(arguments),
    }
    header = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in front.items() if value)
    body = "".join(f"\n{heading}\n\n{text}\n" for heading, text in sections.items() if text)
    return f"---\n{header}---\n\n# {one_line(decision['title'])}\n{body}"
