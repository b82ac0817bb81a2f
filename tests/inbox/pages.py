"""What the tests of the inbox share."""

from lxml import html

from tests.world import DEPLOY

TEAM = """
people.ana.email = "ana@example.test"
people.ben.email = "ben@example.test"
routes.default.ask = ["ana"]
routes.secret = { ask = ["ben"], projects = ["merger"] }
"""


async def start(world, team=TEAM, **settings):
    (world.folder / "team.toml").write_text(team)
    await world.with_email(email_to=None).start(team_file=world.folder / "team.toml", **settings)


async def signed_in(world, page, person="ana", path="/inbox"):
    await world.sign_in(person, page)
    await page.goto(world.url + path)


async def ask_many(world, count, **arguments):
    for n in range(count):
        body = DEPLOY | {"question": f"Question {n}?"} | arguments
        assert (await world.rest("POST", "/api/v1/questions", json=body)).status_code < 300


async def get(world, path):
    return html.fromstring((await world.http.get(f"{world.url}/inbox{path}")).text)


async def listed(world, query=""):
    return (await get(world, f"?{query}")).xpath("//ul[@id='rows']/li/@id")
