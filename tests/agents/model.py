"""A scripted model, in the four dialects that the agent programs speak.

It keeps no place in its script: it counts the tool results in a request, and serves that step. A step that
is a text ends a turn, and is counted once the conversation holds it.
"""

import json
import re

from aiohttp import web

DONE = "All done."
SUBAGENT_PROMPT = "Follow the subagent script."


class ScriptedModel:
    def __init__(self):
        self.steps = []  # (tool, arguments), or a text
        self.subagent_steps = []  # for a conversation that begins with SUBAGENT_PROMPT
        self.results = []  # what the model was told of each step, as text
        self.requests = []

    async def __aenter__(self):
        app = web.Application(client_max_size=50 * 1_024 * 1_024)
        app.router.add_post("/v1/messages", self._anthropic)
        app.router.add_post("/v1/responses", self._responses)
        app.router.add_post("/v1/chat/completions", self._chat)
        app.router.add_post("/v1beta/models/{method}", self._gemini)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def mentioned(self, pattern):
        """The first match in what the program has sent."""
        return re.search(pattern, json.dumps(self.requests))[0]

    def times_told(self, text):
        """Count a text in the latest request, which holds the whole conversation."""
        return json.dumps(self.requests[-1]).count(text)

    def _step(self, body, results):
        """The next call as (id, tool, arguments), or a text. Side requests offer no tools."""
        if not body.get("tools"):
            return DONE
        if SUBAGENT_PROMPT in json.dumps(body.get("messages", [])[:1]):
            return _next(self.subagent_steps, body, results, "subagent_call")
        self.requests.append(body)
        if len(results) > len(self.results):
            self.results = [_as_text(result) for result in results]
        return _next(self.steps, body, results, "call")

    async def _anthropic(self, request):
        body = await request.json()
        blocks = [block for m in body["messages"] if isinstance(m["content"], list) for block in m["content"]]
        step = self._step(body, [block["content"] for block in blocks if block["type"] == "tool_result"])
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
        is_call = isinstance(step, tuple)
        if is_call:
            block = {"type": "tool_use", "id": step[0], "name": step[1], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step[2])}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(self.requests)}", "type": "message", "role": "assistant", "model": body["model"]}
        return _stream(
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if is_call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        )

    async def _responses(self, request):
        body = await request.json()
        step = self._step(body, [item["output"] for item in body["input"] if item.get("type", "").endswith("_output")])
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
        if isinstance(step, tuple):
            namespace, _, name = step[1].rpartition("__")
            item = {"type": "function_call", "call_id": step[0], "name": name, "arguments": json.dumps(step[2])}
            item |= {"namespace": namespace} if namespace else {}
        return _stream(
            {"type": "response.created", "response": {"id": "response"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response"}},
        )

    async def _chat(self, request):
        body = await request.json()
        step = self._step(body, [message["content"] for message in body["messages"] if message["role"] == "tool"])
        delta = {"content": step}
        if isinstance(step, tuple):
            function = {"name": step[1], "arguments": json.dumps(step[2])}
            delta = {"tool_calls": [{"index": 0, "id": step[0], "type": "function", "function": function}]}
        ending = "tool_calls" if "tool_calls" in delta else "stop"
        return _stream({"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": ending}]})

    async def _gemini(self, request):
        body = await request.json()
        parts = [part for content in body.get("contents", []) for part in content["parts"]]
        step = self._step(body, [part["functionResponse"]["response"] for part in parts if "functionResponse" in part])
        part = {"functionCall": {"name": step[1], "args": step[2]}} if isinstance(step, tuple) else {"text": step}
        answer = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
        return _stream(answer) if "stream" in request.match_info["method"] else web.json_response(answer)


def _next(steps, body, results, call_name):
    conversation = json.dumps(body)
    place = len(results) + sum(json.dumps(step) in conversation for step in steps if isinstance(step, str))
    if place >= len(steps):
        return DONE
    if isinstance(steps[place], str):
        return steps[place]
    return (f"{call_name}_{place}", *steps[place])


def _stream(*events):
    frames = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
    return web.Response(text="".join(frames), content_type="text/event-stream")


def _as_text(result):
    if isinstance(result, dict | list):
        return "\n".join(map(_as_text, result.values() if isinstance(result, dict) else result))
    return str(result)
