"""Draws docs/pictures/slack.png: askbridge's own blocks, through an outside Block Kit renderer.

Run `npm install --no-package-lock` in this folder, then this file with the project's Python. It needs Chromium,
and fonts for Lato and emoji.
"""

import json
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from bridge.cli.demo import QUESTION
from channels.slack import blocks
from channels.values import Card, Option, Outcome, Prompt

HERE = Path(__file__).parent
AT = 1_798_200_000
LOGO = (
    "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><rect width='99' height='99' fill='%232456d6'/></svg>"
)
PAGE = """<body style="margin:0;font-family:Lato,sans-serif">
<main style="display:inline-grid;grid-template-columns:460px 460px;gap:28px;padding:20px">
<div></div><div></div></main>"""


def for_the_renderer(drawn: list[object]) -> object:
    """Respell what the renderer reads otherwise than Slack: `verbatim`."""
    return json.loads(json.dumps(drawn).replace('"verbatim": true', '"verbatim": false'))


def main() -> None:
    asked = Prompt(
        id="1",
        ref="Q-42",
        agent="claude-code",
        question=QUESTION["question"],
        context=QUESTION["context"].partition("\n")[0],
        options=tuple(Option(**option) for option in QUESTION["options"]),
        recommended=QUESTION["recommended"],
        can_snooze=True,
    )
    answered = replace(asked, outcome=Outcome("answered", AT, "Staging", ("staging",), by="ana", via="slack"))
    with tempfile.TemporaryDirectory() as built, sync_playwright() as playwright:
        bundle = ["node_modules/.bin/esbuild", "render.js", "--bundle", f"--outdir={built}"]
        subprocess.run(bundle, cwd=HERE, check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=2, offline=True)
        page.set_content(PAGE)
        page.add_style_tag(path=f"{built}/render.css")
        page.add_script_tag(path=f"{built}/render.js")
        for place, prompt in zip(page.locator("main > div").all(), (asked, answered), strict=True):
            drawn = next(blocks.versions(Card(id="1", address="C1", prompts=(prompt,), mentions=("UANA",))))["blocks"]
            drawn = for_the_renderer(drawn)
            props = {"blocks": drawn, "name": "askbridge", "logo": LOGO, "time": AT * 1_000, "theme": "light"}
            place.evaluate(
                "(element, props) => draw(element, props)", props | {"data": {"users": [{"id": "UANA", "name": "ana"}]}}
            )
        page.get_by_text("Answered by").wait_for()
        page.locator("main").screenshot(path=HERE.parent / "slack.png")


if __name__ == "__main__":
    main()
