"""REST, the event stream and webhooks."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

import httpx
import pytest
import respx
from fastapi import FastAPI
from mcp_types import ElicitResult
from pydantic import TypeAdapter
from standardwebhooks import Webhook

from bridge.questions import shapes
from tests.fakes import webhook
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA
from tests.world import ANA_MAIL, DEPLOY, KEY, eventually

QUESTIONS = "/api/v1/questions"


def fits(shape, body):
    return TypeAdapter(shape).validate_python(body) == body


@pytest.mark.parametrize("surface", ["click", "modal", "thread", "button", "reply", "inbox", "relay"])
async def test_an_answer_from_any_surface_is_known_everywhere(world, surface):
    async with webhook.Receiver() as receiver:
        world.with_slack().with_email(inbound_secret="s", public_url="http://ask.example.test")
        await world.start(**receiver.settings)
        call = await world.held(world.ask(channel="form"))
        card, mail = await world.card(), await world.mail()
        link = mail.link("Production").replace("http://ask.example.test", world.url)
        match surface:
            case "click":
                await world.people.click(card, "Production")
            case "modal":
                await world.people.click(card, "Other…")
                await world.people.submit("Production")
            case "thread":
                await world.people.reply(card, "2")
            case "button":
                await world.press(link)
            case "reply":
                raw = {"content": reply_to(mail, "2").as_bytes(), "headers": {"Content-Type": "message/rfc822"}}
                await world.http.post(f"{world.url}/inbound/email", auth=("", "s"), **raw)
            case "inbox":
                await world.press(f"{world.url}/inbox/q/Q-1?o=1", csrf=await world.sign_in(ANA))
            case "relay":
                await world.rest("POST", f"{QUESTIONS}/Q-1/answer", json={"answer": "Production"})
        answer = (await call)["answer"]
        via = {"button": "email", "reply": "email", "inbox": "web", "relay": "relayed"}.get(surface, "slack")
        assert (answer["text"], answer["via"]) == ("Production", via)
        (event,) = await eventually(lambda: [event for event in receiver.events if event["type"] == "answered"])
        assert (event["questionId"], event["via"]) == ((await call)["questionId"], via)
        assert "Production" in await world.settled(card)
        assert 'value="choose"' not in (await world.http.get(link)).text
        assert mail.token not in json.dumps(receiver.events)


async def test_a_held_read_has_the_shape_that_openapi_gives(world):
    await world.with_slack().start()
    asked = (await world.rest("POST", QUESTIONS, json=DEPLOY)).json()
    call = await world.held(world.rest("GET", f"{QUESTIONS}/{asked['questionId']}?wait=60"))
    await world.people.click(await world.card(), "Dismiss")
    assert ((await call).status_code, (await call).json()["status"]) == (200, "declined")
    assert fits(shapes.QuestionResult, (await call).json())


@pytest.fixture
async def asked(world):
    """Three open questions."""
    await world.with_slack().start()
    return [(await world.rest("POST", QUESTIONS, json=DEPLOY | {"session": str(n)})).json() for n in range(3)]


async def test_a_question_can_be_cancelled(world, asked):
    assert (await world.rest("POST", f"{QUESTIONS}/{asked[1]['questionId']}/cancel")).json()["status"] == "cancelled"


async def test_a_list_has_pages_with_the_newest_first(world, asked):
    first = (await world.rest("GET", f"{QUESTIONS}?limit=2")).json()
    second = (await world.rest("GET", f"{QUESTIONS}?limit=2&cursor={first['nextCursor']}")).json()
    assert [item["ref"] for item in first["items"] + second["items"]] == ["Q-3", "Q-2", "Q-1"]
    assert second["nextCursor"] is None


async def test_a_list_has_the_shape_that_openapi_gives(world, asked):
    await world.people.click(await world.card(2), "Dismiss")
    first = (await world.rest("GET", f"{QUESTIONS}?limit=2")).json()
    assert fits(shapes.ListedQuestion, first["items"][0])
    assert fits(shapes.ListedQuestion, first["items"][1])


async def test_a_timeline_has_the_shape_that_openapi_gives(world, asked):
    await world.people.click(await world.card(), "Dismiss")
    assert fits(shapes.Timeline, (await world.rest("GET", f"{QUESTIONS}/Q-1/timeline")).json())


async def test_openapi_describes_the_body_of_a_question(world):
    await world.start()
    described = (await world.http.get(f"{world.url}/openapi.json")).json()["paths"][QUESTIONS]["post"]
    assert "question" in described["requestBody"]["content"]["application/json"]["schema"]["required"]


async def test_every_refusal_has_the_same_form(world):
    await world.start(max_open=1)
    other = await world.add_key("other")
    await world.ask(irreversible=True, idempotencyKey="k")
    cases = [
        (401, "unauthorized", "GET", "", {"key": "wrong"}),
        (403, "relay_not_allowed", "POST", "/Q-1/answer", {"json": {"answer": "1"}}),
        (404, "not_found", "GET", "/Q-1", {"key": other}),
        (404, "not_found", "GET", "/Q-1/timeline", {"key": other}),
        (404, "not_found", "POST", "/Q-1/answer", {"key": other, "json": {"answer": "1"}}),
        (404, "not_found", "POST", "/Q-1/cancel", {"key": other}),
        (409, "key_conflict", "POST", "", {"json": {"question": "Other?", "idempotencyKey": "k"}}),
        (413, "too_large", "POST", "", {"content": b" " * 1_100_000}),
        (422, "invalid_argument", "POST", "", {"content": b"{"}),
        (422, "invalid_argument", "POST", "", {"content": b'{"question": "?", "holdSeconds": NaN}'}),
        (422, "invalid_argument", "GET", "/Q-1?wait=soon", {}),
        (429, "rate_limited", "POST", "", {"json": {"question": "Another?"}}),
    ]
    for status, code, method, path, request in cases:
        response = await world.rest(method, QUESTIONS + path, **request)
        assert (response.status_code, response.json()["code"], set(response.json())) == (
            status,
            code,
            {"code", "message"},
        )


async def test_a_list_has_no_question_of_another_agent(world, asked):
    other = await world.add_key("other")
    assert (await world.rest("GET", QUESTIONS, other)).json()["items"] == []


@asynccontextmanager
async def listening(world, **headers):
    async with world.http.stream(
        "GET", f"{world.url}/api/v1/events", headers={"Authorization": f"Bearer {KEY}", **headers}
    ) as stream:
        yield (json.loads(line[6:]) async for line in stream.aiter_lines() if line.startswith("data: "))


@pytest.mark.usefixtures("each_database")
async def test_the_event_stream_shows_only_the_agents_own(world):
    await world.start()
    other = await world.add_key("other")
    async with listening(world) as stream:
        await world.ask(key=other)
        await world.ask()
        assert (await anext(stream))["agent"] == "default"


@pytest.mark.usefixtures("each_database")
async def test_the_event_stream_resumes_with_no_gap(world):
    await world.start()
    other = await world.add_key("other")
    async with listening(world) as stream:
        await world.ask(key=other)
        await world.ask(channel="form", holdSeconds=0.01)
        seen = [await anext(stream)]
    await asyncio.gather(*(world.rest("POST", QUESTIONS, json={"question": f"{n}?"}) for n in range(60)))
    await world.settle()
    expected = [event for event in await world.events() if event["agent"] == "default"]
    async with listening(world, **{"Last-Event-ID": str(seen[0]["id"])}) as stream:
        seen += [await anext(stream) for _ in expected[1:]]
    assert seen == expected
    assert "park" in [event["type"] for event in seen]


async def test_a_listener_that_never_reads_holds_up_nothing(world):
    await world.start(max_open=1000)
    async with listening(world):
        for number in range(100):
            assert (
                await world.rest("POST", QUESTIONS, json={"question": f"{number} " + "x" * 1_990})
            ).status_code == 200
        assert [len(watches) for watches in world.core.signals.watches.values()] == [1, 1]  # the feed, and its listener
    await eventually(lambda: not world.core.signals.watches)


async def test_signed_webhooks_arrive_in_order_once_the_receiver_is_back(world):
    with respx.mock as router:
        route = router.post("http://127.0.0.1:9/hook")
        route.side_effect = [httpx.ConnectError("down"), *[httpx.Response(204)] * 2]
        await world.with_email().start()  # the events of a first start are not posted
        await world.restart(webhook_url="http://127.0.0.1:9/hook", webhook_secret=webhook.SECRET)
        await world.ask()
        await eventually(lambda: world.smtp.to(ANA_MAIL) and route.call_count == 3)
        requests = [call.request for call in route.calls]
    types = [Webhook(webhook.SECRET).verify(request.content, dict(request.headers))["type"] for request in requests]
    assert types == ["asked", "asked", "delivered"]
    assert requests[0].headers["webhook-id"] == requests[1].headers["webhook-id"] != requests[2].headers["webhook-id"]


@pytest.mark.parametrize(
    ("action", "question", "forms", "status"),
    [
        ("accept", {}, "true", "answered"),
        ("decline", {}, "true", "pending"),
        ("accept", {"irreversible": True}, "true", "pending"),
        ("accept", {}, None, "pending"),
    ],
)
async def test_only_an_accepted_client_form_is_an_answer(world, action, question, forms, status):
    await world.with_slack().start(client_forms=forms)
    shown = []

    async def fill_in(context, params):
        shown.append(params.requested_schema["properties"]["choice"]["enum"])
        return ElicitResult(action=action, content={"choice": "Production"} if action == "accept" else None)

    async with world.client(elicitation_callback=fill_in) as client:
        call = await client.call_tool("request_input", DEPLOY | question | {"channel": "form", "holdSeconds": 0.05})
    result = call.structured_content
    assert (result["status"], shown) == (status, [["Staging", "Production"]] if forms and not question else [])
    assert result["answer"] is None or (result["answer"]["value"], result["answer"]["via"]) == ("production", "client")
    assert len(await world.events("asked")) == 1


async def test_every_route_needs_a_key_or_a_session_unless_it_is_listed_here(world, monkeypatch):
    """A new route is behind its module's guard, or it must be added here on purpose."""
    public = {"/", "/healthz", "/readyz", "/a/{token}", "/inbox/sign-in", "/inbox/sign-in/{link}", "/inbox/live.js"}
    public |= {"/a/{token}/files/{file_id}", "/a/{token}/sign-in", "/a/{token}/live", "/favicon.ico"}
    routers = []
    include = FastAPI.include_router
    monkeypatch.setattr(FastAPI, "include_router", lambda app, r, **how: (routers.append(r), include(app, r, **how)))
    await world.start()
    await world.http.get(f"{world.url}/healthz")  # a test's server builds its routes at the first request
    routes = [route for router in routers for route in router.routes if route.path not in public]
    assert len(routes) > 15
    for route in routes:
        for method in route.methods:
            response = await world.http.request(method, world.url + re.sub(r"\{\w+\}", "Q-1", route.path))
            assert (route.path, response.status_code) == (route.path, 401)
