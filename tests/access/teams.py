"""A team whose file is edited while it works."""

from tests.fakes.slack import ANA, BEN, CTO
from tests.questions.teams import edit, start

__all__ = ["ANA", "BEN", "CTO", "HR", "OPS", "PEOPLE", "TEAM", "edit", "signed_in_as", "start", "text_of"]

PEOPLE = """
people.ana = {slack = "UANA", email = "ana@example.test"}
people.ben = {slack = "UBEN", email = "ben@example.test"}
people.cto = {slack = "UCTO"}
"""
OPS = 'routes.default = {ask = ["cto"]}\n'
HR = 'routes.hr = {ask = ["ana", "ben"], projects = ["people"]}\n'
TEAM = PEOPLE + OPS + HR


async def text_of(world, path):
    return (await world.http.get(world.url + path)).text


async def signed_in_as(world):
    """The name under which `world.http` is signed in, or None."""
    page = await text_of(world, "/inbox")
    return page.partition("Signed in as <b>")[2].partition("<")[0] or None
