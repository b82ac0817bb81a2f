"""Uses by rule, in the inbox and the metrics."""

import pytest

from tests.approvals.rules.judging import NO_PUBLISHING
from tests.approvals.rules.test_on_the_server import approve, change_rules
from tests.inbox.pages import TEAM, get, start

RULES = f"""{TEAM}
[[rules]]
name = "refunds"
tool = "refund"
then = "allow"

[[rules]]
name = "the merger's wires"
tool = "wire"
then = "ask"
route = "secret"
{NO_PUBLISHING}"""


async def rows(world, name, person="ana"):
    await world.sign_in(person)
    page = await get(world, "/rules")
    return [" ".join(row.text_content().split()) for row in page.xpath(f"//ul[@id='{name}']/li")]


async def used_on_each_route(world):
    await start(world, RULES)
    await approve(world, input={"order": 1})
    await approve(world, input={"order": 2}, project="merger")


async def test_a_person_sees_the_rules_of_their_own_routes(world):
    await used_on_each_route(world)
    used = "refunds Allow used 1 time, last under a minute ago"
    assert await rows(world, "rules") == [used, "no publishing Deny never used"]


@pytest.mark.usefixtures("each_database")
async def test_a_person_sees_the_calls_of_their_own_routes(world):
    await used_on_each_route(world)
    assert [row.partition(" Allow")[0] for row in await rows(world, "latest")] == ['refund {"order": 1}']


@pytest.mark.usefixtures("each_database")
async def test_counts_follow_a_routes_new_name(world):
    await used_on_each_route(world)
    await change_rules(world, RULES.replace("secret", "deals"))
    assert "used 1 time" in (await rows(world, "rules", "ben"))[0]


async def test_calls_do_not_go_to_whoever_gets_a_routes_old_name(world):
    await used_on_each_route(world)
    renamed = RULES.replace("secret", "deals")
    await change_rules(world, renamed)
    await change_rules(world, f'routes.secret.ask = ["ana"]\n{renamed}')
    assert [row for row in await rows(world, "latest") if '"order": 2' in row] == []


async def test_the_metrics_count_a_rule_over_all_routes(world):
    await used_on_each_route(world)
    metrics = (await world.rest("GET", "/metrics")).text
    assert 'askbridge_rule_uses_total{decision="allow",rule="refunds"} 2.0' in metrics
