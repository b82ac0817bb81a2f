"""What people do in the fake Slack, sent over the socket or as signed HTTP requests."""

import asyncio
import hashlib
import hmac
import json
import random
import time
import uuid
from urllib.parse import urlencode

import aiohttp

from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA, SIGNING_SECRET, TEAM

ACK_SECONDS = 10  # Slack allows 3, but a test must not depend on the machine's speed


def signed(body, secret=SIGNING_SECRET, at=None):
    at = str(int(at or time.time()))
    mac = hmac.new(secret.encode(), f"v0:{at}:".encode() + body, hashlib.sha256).hexdigest()
    return {"X-Slack-Request-Timestamp": at, "X-Slack-Signature": f"v0={mac}"}


def _is_labelled(element, label):
    """A grant's button goes on after a colon, to say how far it reaches."""
    text = element.get("text", {}).get("text", "")
    return label in (text, text.partition(": ")[0])


def _entered(element, given):
    """An input's state. Options are given by the end of their text, and `...` leaves the input as it was."""

    def option(text):
        return next(each for each in element["options"] if each["text"]["text"].endswith(text))

    if element["type"] in ("checkboxes", "multi_static_select"):
        return {"selected_options": element.get("initial_options", []) if given is ... else [*map(option, given)]}
    if "options" in element:
        return {"selected_option": element.get("initial_option") if given is ... else given and option(given)}
    if element["type"] == "datepicker":
        return {"selected_date": element.get("initial_date") if given is ... else given}
    return {"value": element.get("initial_value") if given is ... else given}


class SlackPeople:
    def __init__(self, slack, clock=time.time):
        self.slack, self.clock = slack, clock
        self.request_url = None  # set for HTTP mode

    async def deliver(self, kind, payload, retry=0):
        """Send a payload, and return the acknowledgement's body."""
        if self.request_url:
            return await self._post(kind, payload, retry)
        envelope = {"envelope_id": uuid.uuid4().hex, "type": kind, "payload": payload, "retry_attempt": retry}
        ack = self.slack.acks[envelope["envelope_id"]] = asyncio.get_running_loop().create_future()
        try:
            if (socket := random.choice(self.slack.sockets)) not in self.slack.silent:
                await socket.send_json(envelope)
            return await asyncio.wait_for(ack, ACK_SECONDS)
        finally:
            del self.slack.acks[envelope["envelope_id"]]

    async def _post(self, kind, payload, retry):
        form = {"payload": json.dumps(payload)} if kind == "interactive" else payload
        body = (json.dumps(payload) if kind == "events_api" else urlencode(form)).encode()
        headers = signed(body) | {"X-Slack-Retry-Num": str(retry)}
        headers["Content-Type"] = "application/json" if kind == "events_api" else "application/x-www-form-urlencoded"
        async with aiohttp.request("POST", self.request_url, data=body, headers=headers) as response:
            response.raise_for_status()
            return json.loads(await response.text() or "{}")

    def _interaction(self, kind, user):
        trigger = uuid.uuid4().hex
        self.slack.triggers[trigger] = (user, time.monotonic())
        who = {"id": user, "team_id": self.slack.users[user]["team_id"]}
        return {"type": kind, "user": who, "team": {"id": TEAM}, "api_app_id": "A1", "trigger_id": trigger}

    def click_payload(self, surface, label, user=ANA, *, nth=0, pick=None, ticked=()):
        """Press the button with this label, or with `pick` choose from the menu. `ticked` boxes come first."""
        found = [
            (block, element)
            for block, element in rules.controls(surface)
            if (element["type"] == "static_select" if pick is not None else _is_labelled(element, label))
        ]
        assert len(found) > nth, f"no {label!r} among {rules.labels(surface)}"
        block, element = found[nth]
        action = {"type": element["type"], "action_id": element["action_id"], "block_id": block["block_id"]}
        action["action_ts"] = f"{self.clock():.6f}"
        action |= {"value": element["value"]} if pick is None else {"selected_option": element["options"][pick]}
        state = {
            block["block_id"]: {element["action_id"]: {"selected_options": [element["options"][i] for i in ticked]}}
            for block, element in rules.controls(surface)
            if element["type"] in ("checkboxes", "multi_static_select")
        }
        payload = self._interaction("block_actions", user) | {"actions": [action]}
        if surface.get("type") in ("modal", "home"):
            return payload | {"view": {**surface, "state": {"values": state}}}
        response_url = f"{self.slack.url}/respond/{user}" + ("" if "ts" in surface else "?ephemeral=1")
        where = {"channel": {"id": surface.get("channel", "C1")}, "response_url": response_url}
        return payload | where | {"state": {"values": state}, **({"message": surface} if "ts" in surface else {})}

    async def click(self, surface, label=None, user=ANA, **how):
        return await self.deliver("interactive", self.click_payload(surface, label, user, **how))

    async def submit(self, value=None, user=ANA, entries=None):
        """Submit the open modal. `value` goes in its last input, and `entries` in the inputs with those labels."""
        view, state = self.slack.views[user], {"values": {}}
        inputs = [block for block in view["blocks"] if block["type"] == "input"]
        entries = dict(entries or {}) | ({} if value is None else {inputs[-1]["label"]["text"]: value})
        for block in inputs:
            is_untouched = block["label"]["text"] not in entries
            entered = _entered(block["element"], entries.pop(block["label"]["text"], ...))
            assert block.get("optional") or any(entered.values()), f"Slack would ask for {block['label']['text']}"
            if is_untouched and view["id"] in self.slack.updated_views:
                entered = dict.fromkeys(entered)
            state["values"][block["block_id"]] = {block["element"]["action_id"]: entered}
        assert not entries, f"there is no such input: {entries}"
        ack = await self.deliver(
            "interactive", self._interaction("view_submission", user) | {"view": view | {"state": state}}
        )
        assert set(ack.get("errors", ())) <= set(state["values"]), "an error for a block that is no input"
        if "view" in ack:
            rules.check_view(ack["view"])
        return ack

    def write(self, card, text, user=ANA, **fields):
        """Put a reply in a card's thread, without telling the app."""
        team = self.slack.users[user or ANA]["team_id"]
        return self.slack.add_message(card["channel"], thread_ts=card["ts"], user=user, team=team, text=text, **fields)

    def edit(self, message, text):
        """Change a message, and give the event that tells of it."""
        before = dict(message)
        message.update(text=text, edited={"user": message["user"], "ts": f"{self.clock():.6f}"})
        event = {"type": "message", "subtype": "message_changed", "channel": message["channel"], "hidden": True}
        return event | {"ts": message["edited"]["ts"], "message": dict(message), "previous_message": before}

    def delete(self, message):
        """Remove a message, and give the event that tells of it."""
        self.slack.delete(message)
        event = {"type": "message", "subtype": "message_deleted", "channel": message["channel"], "hidden": True}
        return event | {"ts": f"{self.clock():.6f}", "deleted_ts": message["ts"], "previous_message": message}

    async def event(self, event, retry=0):
        payload = {"type": "event_callback", "team_id": TEAM, "event_id": uuid.uuid4().hex, "event": event}
        return await self.deliver("events_api", payload, retry)

    async def reply(self, card, text, user=ANA, **fields):
        return await self.event(self.write(card, text, user, **fields))

    async def command(self, text="", user=ANA):
        payload = {"command": "/askbridge", "text": text, "user_id": user, "team_id": TEAM, "channel_id": "C1"}
        ack = await self.deliver("slash_commands", payload)
        rules.check_message(ack)
        return ack
