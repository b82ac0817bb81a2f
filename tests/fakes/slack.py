"""A strict Slack on loopback: the Web API and Socket Mode, for the real SDK."""

import asyncio
import itertools
import json
import time
import uuid
from collections import defaultdict, deque

from aiohttp import WSMsgType, web

from tests.fakes import slack_rules as rules

BOT_TOKEN, APP_TOKEN, SIGNING_SECRET = "xoxb-test", "xapp-test", "signing-secret"
TEAM, BOT_USER, BOT_ID = "T1", "UBOT", "B1"
CHANNEL, ANA, BEN, CTO, EVE, GUEST, STRANGER = "C1", "UANA", "UBEN", "UCTO", "UEVE", "UGUEST", "USTRANGER"
SCOPES = "chat:write,im:write,channels:history,groups:history,im:history,channels:read,groups:read,users:read"
GROUP = "S0123ABCD"
BURST = 5


class Refused(Exception):
    pass


class FakeSlack:
    def __init__(self):
        self.messages = []
        self.by_ts = {}
        self.private = []  # ephemeral messages, by either road
        self.views = {}
        self.updated_views = set()  # their untouched inputs come back null
        self.homes = {}
        self.calls = []
        self.violations = []
        self.faults = defaultdict(deque)
        self.fault_for = lambda method: self.faults[method].popleft() if self.faults[method] else None
        self._contents = {}
        self.scopes = SCOPES + ",users:read.email,commands,files:write,usergroups:read"
        self.is_paid = True
        self.user_groups = {GROUP: {"handle": "release-managers", "users": [ANA, BEN], "date_delete": 0}}
        self.uploads = {}
        self.posts_per_second = None
        self.channels = {CHANNEL: {"name": "approvals", "is_member": True}, "C2": {"name": "ops", "is_member": True}}
        self.users = {id_: {"id": id_, "name": id_[1:].lower(), "team_id": TEAM} for id_ in (ANA, BEN, CTO, EVE, GUEST)}
        self.users[GUEST]["is_restricted"] = True
        self.users[STRANGER] = {"id": STRANGER, "name": "stranger", "team_id": "T2", "is_stranger": True}
        self.sockets = []
        self.refuse_sockets = 0
        self.silent = set()  # sockets that carry nothing more, with no FIN
        self.acks = {}
        self.triggers = {}
        self._tickets = set()
        self._allowance = {}
        self._serial = itertools.count(1)
        self.port = 0

    async def start(self):
        app = web.Application(client_max_size=20_000_000)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_get("/socket/{ticket}", self._socket)
        app.router.add_post("/respond/{user}", self._respond)
        app.router.add_post("/upload/{id}", self._upload)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"

    async def stop(self):
        for socket in list(self.sockets):
            await socket.close()
        await self._runner.cleanup()

    def fail(self, method, *faults):
        """Each is an error code, an HTTP status, "drop" or "took+X" (done, then X), an Event to wait for, or a
        pair of an Event and what follows it."""
        self.faults[method].extend(faults)

    def silence_sockets(self):
        self.silent.update(self.sockets)

    def cards(self, channel=None):
        ours = [m for m in self.messages if m.get("bot_id") == BOT_ID and "thread_ts" not in m]
        return [message for message in ours if channel in (None, message["channel"])]

    def thread(self, card):
        return [message for message in self.messages if message.get("thread_ts") == card["ts"] and "bot_id" in message]

    def count(self, method):
        return self.calls.count(method)

    def add_message(self, channel, **fields):
        message = {"type": "message", "channel": channel, "ts": f"{time.time():.3f}{next(self._serial) % 1000:03}"}
        self.messages.append(message | fields)
        self.by_ts[self.messages[-1]["ts"]] = self.messages[-1]
        return self.messages[-1]

    def delete(self, message):
        self.messages.remove(self.by_ts.pop(message["ts"]))

    async def _api(self, request):
        method = request.match_info["method"]
        given = await request.json() if request.content_type == "application/json" else dict(await request.post())
        given = {**request.query, **given}
        self.calls.append(method)
        fault = self.fault_for(method)
        if isinstance(fault, asyncio.Event | tuple):
            event, fault = fault if isinstance(fault, tuple) else (fault, None)
            await event.wait()
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token != (APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN):
            fault = "invalid_auth"
        if method == "chat.postMessage" and not fault and not self._within_rate(given["channel"]):
            fault = 429
        if fault is None or str(fault).startswith("took+"):
            try:
                result = getattr(self, method.replace(".", "_"))(**given)
                if fault is None:
                    return web.json_response({"ok": True, **result}, headers={"x-oauth-scopes": self.scopes})
                fault = fault.removeprefix("took+")
            except rules.Invalid as error:
                self.violations.append(f"{method}: {error}")
                fault = error.code
            except Refused as error:
                fault = str(error)
        if fault == "drop":
            if request.transport:
                request.transport.abort()
            return web.Response()
        if fault == 429:
            return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "1"})
        if str(fault).isdigit():
            return web.Response(status=int(fault), text="<html>Sorry</html>", content_type="text/html")
        return web.json_response({"ok": False, "error": fault})

    def _within_rate(self, channel):
        if self.posts_per_second is None:
            return True
        left, at = self._allowance.get(channel, (BURST, time.monotonic()))
        left = min(BURST, left + (time.monotonic() - at) * self.posts_per_second)
        self._allowance[channel] = (left - (left >= 1), time.monotonic())
        if left < 1:
            self.calls.append("(too fast)")
        return left >= 1

    def _channel(self, id_):
        if id_ not in self.channels:
            raise Refused("channel_not_found")
        if self.channels[id_].get("is_archived"):
            raise Refused("is_archived")
        if not self.channels[id_]["is_member"]:
            raise Refused("not_in_channel")

    def auth_test(self, **_):
        return {"user": "askbridge", "user_id": BOT_USER, "bot_id": BOT_ID, "team": "Acme", "team_id": TEAM}

    def apps_connections_open(self, **_):
        ticket = uuid.uuid4().hex
        if self.refuse_sockets:
            self.refuse_sockets -= 1
        else:
            self._tickets.add(ticket)
        return {"url": f"ws://127.0.0.1:{self.port}/socket/{ticket}"}

    def chat_postMessage(self, channel, unfurl_links=True, unfurl_media=True, **message):
        self._channel(channel)
        rules.check_message(message)
        rules.require(not unfurl_links and not unfurl_media, "previews are on")
        return {"channel": channel, "ts": self.add_message(channel, user=BOT_USER, bot_id=BOT_ID, **message)["ts"]}

    def chat_update(self, channel, ts, text, blocks=()):
        if ts not in self.by_ts or self.by_ts[ts]["channel"] != channel:
            raise Refused("message_not_found")
        if self.channels[channel].get("is_archived"):
            raise Refused("is_archived")
        rules.check_message({"text": text, "blocks": list(blocks)})
        self.by_ts[ts].update(text=text, blocks=list(blocks))
        return {"channel": channel, "ts": ts}

    def chat_postEphemeral(self, channel, **message):
        self._channel(channel)
        rules.check_message(message)
        self.private.append({"channel": channel, **message})
        return {}

    def conversations_open(self, users):
        self.users_info(users)
        self.channels.setdefault(f"D{users}", {"is_member": True, "is_im": True})
        return {"channel": {"id": f"D{users}"}}

    def conversations_info(self, channel):
        if channel.startswith("D"):
            raise Refused("missing_scope")  # im:read
        if channel not in self.channels:
            raise Refused("channel_not_found")
        return {"channel": self.channels[channel]}

    def conversations_history(self, channel, oldest="0", **paging):
        self._channel(channel)
        found = [m for m in reversed(self.messages) if m["channel"] == channel and "thread_ts" not in m]
        return self._page([message for message in found if float(message["ts"]) > float(oldest)], **paging)

    def conversations_replies(self, channel, ts, **paging):
        self._channel(channel)
        if ts not in self.by_ts:
            raise Refused("thread_not_found")
        return self._page([self.by_ts[ts], *(m for m in self.messages if m.get("thread_ts") == ts)], **paging)

    def _page(self, messages, limit="100", cursor="0"):
        end = int(cursor) + int(limit)
        more = {"response_metadata": {"next_cursor": str(end)}} if end < len(messages) else {}
        shown = [
            m | {"files": [{**f, "content": None} for f in m.get("files", ())]} for m in messages[int(cursor) : end]
        ]
        return {"messages": shown, **more}

    def files_getUploadURLExternal(self, filename, length):
        if "files:write" not in self.scopes:
            raise Refused("missing_scope")
        file_id = f"F{next(self._serial)}"
        self.uploads[file_id] = {"id": file_id, "name": filename, "size": int(length)}
        return {"file_id": file_id, "upload_url": f"{self.url}/upload/{file_id}"}

    async def _upload(self, request):
        self.uploads[request.match_info["id"]]["content"] = await request.read()
        return web.Response(text="OK")

    def files_completeUploadExternal(self, files, channel_id, thread_ts):
        self._channel(channel_id)
        (given,) = json.loads(files)
        if given["id"] not in self.uploads:  # it can be completed once
            raise Refused("file_not_found")
        file = self.uploads.pop(given["id"])
        rules.require(len(file["content"]) == file["size"], "the upload's length")
        file["content"] = self._contents.setdefault(file["content"], file["content"])  # many copies take one's memory
        self.add_message(channel_id, user=BOT_USER, subtype="file_share", thread_ts=thread_ts, files=[file], text="")
        return {}

    def files_in(self, card):
        shared = [message for message in self.messages if message.get("thread_ts") == card["ts"]]
        return [(file["name"], file["content"]) for message in shared for file in message.get("files", ())]

    def users_info(self, user):
        if user not in self.users:
            raise Refused("user_not_found")
        return {"user": self.users[user]}

    def users_lookupByEmail(self, email):
        for user in self.users.values():
            if email.lower() == f"{user['name']}@example.test":
                return {"user": user}
        raise Refused("users_not_found")

    def usergroups_list(self, include_users="false", include_disabled="false"):
        if "usergroups:read" not in self.scopes:
            raise Refused("missing_scope")
        if not self.is_paid:
            raise Refused("plan_upgrade_required")
        groups = [{"id": id_, "team_id": TEAM, **group} for id_, group in self.user_groups.items()]
        if include_disabled != "true":
            groups = [group for group in groups if not group["date_delete"]]
        if include_users != "true":
            groups = [{name: value for name, value in group.items() if name != "users"} for group in groups]
        return {"usergroups": groups}

    def views_open(self, trigger_id, view):
        user, issued = self.triggers.pop(trigger_id, (None, 0))
        if time.monotonic() - issued > 3:
            raise Refused("expired_trigger_id")
        rules.check_view(view)
        self.views[user] = {**view, "id": f"V{user}"}
        self.updated_views.discard(f"V{user}")
        return {}

    def views_push(self, trigger_id, view):
        user, _ = self.triggers.get(trigger_id, (None, 0))
        rules.require(user in self.views, "there is no modal to push onto")
        self.views_open(trigger_id, view)
        self.views[user]["previous_view_id"] = "V0"
        return {}

    def views_update(self, view_id, view):
        rules.check_view(view)
        self.views[view_id[1:]] = {**view, "id": view_id}
        self.updated_views.add(view_id)
        return {}

    def views_publish(self, user_id, view):
        rules.check_view(view)
        self.homes[user_id] = {**view, "id": f"H{user_id}"}
        return {}

    async def _respond(self, request):
        message = await request.json()
        rules.check_message(message)
        if message.get("replace_original") is not False and "ephemeral" not in request.query:
            self.violations.append("a private note would have replaced the card")
        self.private.append({"user": request.match_info["user"], **message})
        return web.Response(text="ok")

    async def _socket(self, request):
        if request.match_info["ticket"] not in self._tickets:
            return web.Response(status=403)
        self._tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse(timeout=0.2, autoping=False)
        await socket.prepare(request)
        self.sockets.append(socket)
        try:
            await socket.send_json({"type": "hello", "num_connections": len(self.sockets)})
            async for frame in socket:
                if frame.type == WSMsgType.PING and socket not in self.silent:
                    await socket.pong(frame.data)
                elif frame.type == WSMsgType.TEXT and socket not in self.silent:
                    ack = json.loads(frame.data)
                    if (waiting := self.acks.get(ack["envelope_id"])) and not waiting.done():
                        waiting.set_result(ack.get("payload") or {})
        except ConnectionError:
            pass
        finally:
            self.silent.discard(socket)
            self.sockets.remove(socket)
        return socket
