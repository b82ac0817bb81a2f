"""Draws docs/pictures/email.png and inbox.png, from a running server. It needs Chromium.

python -m docs.pictures.draw
"""

import asyncio
import base64
import shutil
import tempfile
from pathlib import Path

from playwright.async_api import Browser, Page, async_playwright

from tests.world import World

HERE = Path(__file__).parent
TEAM = """
people.ana.email = "ana@example.test"
people.ben.email = "ben@example.test"
routes.default.ask = ["ana", "ben"]
"""
DIFF = """```diff
--- a/orders/queries.py
+++ b/orders/queries.py
@@ -12,3 +12,3 @@
 def recent(user):
-    return scan(user)
+    return by_index(user)
```"""
DEPLOY = {
    "question": "Where should I deploy 2.4?",
    "context": DIFF,
    "project": "shop",
    "options": [
        {"label": "Staging", "description": "No customers are affected."},
        {"label": "Production", "description": "Everyone gets it at once."},
    ],
    "recommended": "Staging",
    "expiresInSeconds": 7_200,
}
OTHERS = [
    {"question": "Refund order 1182, which was charged twice?", "project": "billing"},
    {"question": "May I drop the unused table orders_2024?", "urgency": "normal", "irreversible": True},
    {"question": "Which name for the new flag?", "project": "cli", "urgency": "low"},
]


async def phone(browser: Browser, height: int, *, is_dark: bool) -> Page:
    size = {"width": 375, "height": height}
    return await browser.new_page(viewport=size, device_scale_factor=1.5, color_scheme="dark" if is_dark else "light")


async def side_by_side(browser: Browser, pages: list[Page], name: str) -> None:
    shots = [base64.b64encode(await page.screenshot()).decode() for page in pages]
    images = "".join(f'<img src="data:image/png;base64,{shot}">' for shot in shots)
    page = await browser.new_page()
    await page.set_content(f'<main style="display:inline-flex;gap:16px;background:gray">{images}</main>')
    await page.locator("main").screenshot(path=HERE / name)


async def draw(world: World, browser: Browser) -> None:
    (world.folder / "team.toml").write_text(TEAM)
    await world.with_email(email_to=None).start(team_file=world.folder / "team.toml")
    first, second = await world.add_key("claude-code"), await world.add_key("codex")
    waiting = await world.held(world.call("request_input", first, **DEPLOY, holdSeconds=600))
    for other in OTHERS:
        await world.call("request_input", second, **other)

    mails = [await phone(browser, 590, is_dark=is_dark) for is_dark in (False, True)]
    for page in mails:
        await page.set_content((await world.mail()).html)
    await side_by_side(browser, mails, "email.png")

    pages = [await phone(browser, 800, is_dark=is_dark) for is_dark in (False, True)]
    for page, path in zip(pages, ("/inbox", "/inbox/q/Q-1"), strict=True):
        await world.sign_in("ana", page)
        await page.goto(world.url + path)
    await side_by_side(browser, pages, "inbox.png")
    await world.stop()
    await waiting


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with World(Path(folder)) as world, async_playwright() as playwright:
            await draw(world, await playwright.chromium.launch(executable_path=shutil.which("chromium")))


if __name__ == "__main__":
    asyncio.run(main())
