"""All of the client's logic, once, with no I/O. Each function yields what to do, and a driver in `clients` does it."""

import json
import os
import time
import uuid
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import httpx

from askbridge_client.comments import Callback, Listener
from askbridge_client.errors import AskbridgeError, CommentNotTaken, Refused, Unanswered, Unavailable
from askbridge_client.values import Answer, Approval, Call, Comment, Json, Message, MessageTerms, QuestionTerms

HOLD_SECONDS = 25  # of one request, which a proxy will let last
SHARED_HOLD_SECONDS = 1.5  # while other approvals wait their turn
RETRY_SECONDS = 0.5
FIRST_PATIENCE = 3  # for a server that has not answered yet
MAX_FILE_BYTES = 10 * 1_024 * 1_024
_RENAMED = {"expires_in": "expiresInSeconds"}
_NOT_TERMS = {
    "hold_seconds": "The client waits until there is an outcome. `expires_in` ends the wait.",
    "idempotency_key": "Give it as `key`.",
    "call_id": "It names one call, so give it to `approve`, or to a `Call`.",
}
_STOPPED = "The program that asked was stopped."


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    content: bytes | None = None
    params: Mapping[str, str | float] = field(default_factory=dict)
    timeout: float = HOLD_SECONDS + 15
    is_clean_up: bool = False  # it is made even though the caller has been cancelled


T = TypeVar("T")
Step = Request | Callback | float  # a float is a pause. A request gets its response, or its error thrown in
Steps = Generator[Step, Any, T]


class Session:
    """One call of the client's. Every request in it can be repeated with no effect."""

    def __init__(self, url: str, patience: float) -> None:
        self._url = url
        self._patience = patience
        self._was_reached = False
        self._listener = Listener()

    def upload(self, name: str, content: bytes) -> Steps[str]:
        if len(content) > MAX_FILE_BYTES:
            raise Refused("too_large", f"{name} is over the limit of 10 MB.")
        return (yield from self._send(Request("POST", "/files", content, {"name": name}), lambda r: str(r["id"])))

    def ask(self, question: str, options: Sequence[Any] | None, key: str | None, terms: QuestionTerms) -> Steps[Answer]:
        listed = [{"label": each} if isinstance(each, str) else each for each in options or ()]
        if isinstance(options, str):
            raise Refused("invalid_argument", "`options` is a list of labels, and not one string.")
        body = {"question": question, "options": listed or None, **(yield from self._terms(terms))}
        # Each call is a new action unless the caller says otherwise, and a retry is the same one.
        post = _post("/questions", body | {"idempotencyKey": key or uuid.uuid4().hex, "holdSeconds": 0})
        result: Json | None = None
        try:
            result = yield from self._send(post, _as_question)
            while result["status"] == "pending":
                had_comments = yield from self._pass_on_comments(result, terms)
                _require_delivery(result)
                path = f"/questions/{result['questionId']}"
                if had_comments:  # a reply to one may have been given a later one, which would then end no wait
                    result = yield from self._send(Request("GET", path), _as_question)
                else:
                    wait = Request("GET", path, params={"wait": HOLD_SECONDS})
                    result = yield from self._hold(wait, _as_question, lambda each: each["status"] == "pending")
            yield from self._pass_on_comments(result, terms)
        except BaseException as error:
            if key is None:  # nobody could ever read its answer
                yield from self._withdraw(post, result, error)
            raise
        return _answer_of(result)

    def take_as_answer(self, comment: Comment) -> Steps[Answer]:
        if comment._waiting_behind:  # the server has returned those, so it takes them for read
            raise CommentNotTaken("invalid_argument", "This comment cannot be the answer: a newer one has come.")
        post = _post(f"/questions/{comment.question_id}/answer", {"commentId": comment.id})
        try:
            result = yield from self._send(post, _as_question)
        except Refused as refusal:
            raise CommentNotTaken(refusal.code, refusal.message) from None
        return _answer_of(result)

    def notify(self, text: str, question: str | None, terms: MessageTerms) -> Steps[Message]:
        """Send a message. The server takes the same one again, within two minutes, for a retry."""
        if question is not None and not question.strip():
            raise Refused("invalid_argument", "`question` is empty. Leave it out to send a notice.")
        body = {"text": text, "questionId": question, **(yield from self._terms(terms))}
        message = yield from self._send(_post("/messages", body), Message.of)
        if not message.result["repeat"]:
            _require_delivery(message.result)
        return message

    def approve(self, calls: Sequence[Call]) -> Steps[list[Approval]]:
        """Send all the cards, and then wait for each decision."""
        bodies = []
        for call in calls:
            named: Json = {"tool": call.tool, "input": dict(call.input), "callId": call.call_id or uuid.uuid4().hex}
            if call.call_id is None:  # nobody else could come back for it
                named["withdrawIfAbandoned"] = True
            if "conversation" in call.terms:  # so that a retry is told of a comment whose response was lost
                named["waiterId"] = uuid.uuid4().hex
            bodies.append(named | (yield from self._terms(call.terms)))
        posts = [_post("/approvals", body | {"holdSeconds": 0}) for body in bodies]
        results: list[Json | None] = []
        try:
            for post in posts:
                results.append(None)
                results[-1] = yield from self._send(post, _as_approval)
            while pending := [n for n, result in enumerate(results) if result and _is_pending(result)]:
                had_comments = yield from self._pass_on_all(calls, results)
                if joining := _to_interrupt(calls, results, pending):
                    for n in joining:
                        interrupt = _post("/approvals", bodies[n] | {"holdSeconds": 0, "interrupt": True})
                        results[n] = yield from self._send(interrupt, _as_approval)
                    continue
                if not had_comments:  # as in `ask`
                    hold = SHARED_HOLD_SECONDS if pending[1:] else HOLD_SECONDS
                    first = pending.pop(0)
                    held = _post("/approvals", bodies[first] | {"holdSeconds": hold})
                    results[first] = yield from self._hold(held, _as_approval, _is_pending)
                for n in pending:
                    results[n] = yield from self._send(posts[n], _as_approval)
            yield from self._release(calls, bodies, results)
        except BaseException as error:
            for call, post, result in zip(calls, posts, results, strict=False):
                if call.call_id is None:
                    yield from self._withdraw(post, result, error)
            raise
        return [Approval.of(result) for result in results if result]

    def _release(self, calls: Sequence[Call], bodies: Sequence[Json], results: list[Json | None]) -> Steps[None]:
        """Check each Allow that was held for another call, or for `on_comment`. A person may have said stop since."""
        had_comments = yield from self._pass_on_all(calls, results)
        were_held = had_comments or len(calls) > 1
        while were_held:
            for n, result in enumerate(results):
                if result and result["decision"] == "allow" and not _is_by_rule(result):
                    results[n] = yield from self._recheck(result, bodies[n]["callId"])
            were_held = yield from self._pass_on_all(calls, results)

    def _recheck(self, allowed: Json, call_id: str) -> Steps[Json]:
        post = _post(f"/approvals/{allowed['questionId']}/recheck", {"callId": call_id})
        latest = yield from self._send(post, _as_question)
        if latest.get("decision") == "allow":
            return allowed
        return latest

    def report_not_made(self, approval: Approval, why: str) -> Steps[None]:
        """Tell whoever allowed a call on a card that it was not made after all."""
        if approval and not approval.grant_id and not approval.rule:
            report = json.dumps({"outcome": "not_made", "detail": why[:500]}).encode()
            with suppress(httpx.HTTPError):
                yield Request("POST", f"/approvals/{approval.result['questionId']}/report", report, timeout=5)

    def _pass_on_comments(self, result: Json, terms: Mapping[str, Any]) -> Steps[bool]:
        """Log a result's comments, or give them to `on_comment`. Says whether any had not been passed on."""
        callbacks = self._listener.steps_for(result, terms.get("on_comment"), only_new="conversation" in terms)
        for n, callback in enumerate(callbacks):
            newer = [later.comment for later in callbacks[n + 1 :]]
            callback.comment._waiting_behind.extend(comment.id for comment in newer)
            try:
                yield callback
            except CommentNotTaken:
                if (yield from self._is_latest(callback.comment)):
                    raise
            finally:
                callback.comment._waiting_behind.clear()
        return bool(callbacks)

    def _is_latest(self, comment: Comment) -> Steps[bool]:
        result = yield from self._send(Request("GET", f"/questions/{comment.question_id}"), _as_question)
        return Comment.all_of(result)[-1].id == comment.id

    def _pass_on_all(self, calls: Sequence[Call], results: Sequence[Json | None]) -> Steps[bool]:
        had_comments = False
        for call, result in zip(calls, results, strict=True):
            had_comments |= yield from self._pass_on_comments(result or {}, call.terms)
        return had_comments

    def _terms(self, terms: Mapping[str, Any]) -> Steps[Json]:
        for name in terms.keys() & _NOT_TERMS:
            raise Refused("invalid_argument", f"`{name}` cannot be given here. {_NOT_TERMS[name]}")
        body = {_RENAMED.get(name) or _camel(name): value for name, value in terms.items() if name != "on_comment"}
        ids = []
        for each in terms.get("attachments") or ():
            if isinstance(each, os.PathLike):
                each = yield from self.upload(Path(each).name, Path(each).read_bytes())
            ids.append(each)
        return body | {"attachments": ids} if ids else body

    def _withdraw(self, post: Request, result: Json | None, cause: BaseException) -> Steps[None]:
        """Take a card back. If its first response never came, posting it again finds its id."""
        if isinstance(cause, GeneratorExit) or (result is None and isinstance(cause, AskbridgeError)):
            return
        with suppress(httpx.HTTPError, ValueError, KeyError, TypeError):
            result = result or (yield Request("POST", post.path, post.content, timeout=5, is_clean_up=True)).json()
            if _is_by_rule(result):
                return
            reason = json.dumps({"reason": "Nobody could be reached." if isinstance(cause, Unanswered) else _STOPPED})
            yield Request(
                "POST", f"/questions/{result['questionId']}/cancel", reason.encode(), timeout=5, is_clean_up=True
            )

    def _hold(self, request: Request, read: Callable[[Any], Json], is_open: Callable[[Json], bool]) -> Steps[Json]:
        started = time.monotonic()
        result = yield from self._send(request, read)
        # A restart, a comment or the key's --max-hold may end a hold at once.
        if is_open(result) and (left := RETRY_SECONDS - (time.monotonic() - started)) > 0:
            yield left
        return result

    def _send(self, request: Request, read: Callable[[Any], T]) -> Steps[T]:
        """Make a request, and repeat it while the server is away. One that never answered is not waited for."""
        away_since = None
        while True:
            try:
                response: httpx.Response = yield request
            except httpx.HTTPError as error:
                problem = str(error) or type(error).__name__
                if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) and not self._was_reached:
                    fix = "Start `askbridge serve`, or set ASKBRIDGE_URL."
                    raise Unavailable("unavailable", f"No server answers at {self._url} ({problem}). {fix}") from error
            else:
                problem = self._problem_of(response)
                with suppress(ValueError, KeyError, TypeError):
                    if response.is_success:
                        value = read(response.json())
                        self._was_reached = True
                        return value
            away_since = away_since or time.monotonic()
            patience = self._patience if self._was_reached else FIRST_PATIENCE
            if time.monotonic() - away_since >= patience:
                raise Unavailable("unavailable", f"The server at {self._url} has failed for {patience:g} s: {problem}")
            yield RETRY_SECONDS

    def _problem_of(self, response: httpx.Response) -> str:
        """Raise a refusal, or say what is wrong with a response if it turns out to be no result."""
        code = message = ""
        with suppress(ValueError, KeyError, TypeError):
            code, message = (str(response.json()[name]) for name in ("code", "message"))
        if response.status_code == 401 and code:
            raise Refused(code, f"The server at {self._url} refused the key. Check ASKBRIDGE_API_KEY. {message}")
        if response.status_code == 404 and code:  # the address may be wrong, so it is shown
            raise Refused(code, f"{message} (404 from {response.url})")
        if response.is_client_error and code:
            raise Refused(code, message)
        return message or f"its answer (HTTP {response.status_code}) is not askbridge's. Check ASKBRIDGE_URL."


def _post(path: str, body: Json) -> Request:
    try:
        return Request("POST", path, json.dumps(body, allow_nan=False).encode())
    except (TypeError, ValueError) as error:
        raise Refused("invalid_argument", f"The request cannot be sent as JSON: {error}.") from None


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def _is_pending(result: Json) -> bool:
    return result["decision"] == "pending" and not result.get("interrupted")


def _is_by_rule(result: Json) -> bool:
    """Say whether a rule gave a result, which then has no question to check again or to withdraw."""
    return "rule" in result


def _to_interrupt(calls: Sequence[Call], results: Sequence[Json | None], pending: list[int]) -> list[int]:
    """Choose the calls that keep a model from reading a comment: it is told of all its calls together."""
    interrupted = [call for call, result in zip(calls, results, strict=True) if result and result.get("interrupted")]
    conversations = {call.terms["conversation"] for call in interrupted}
    return [n for n in pending if calls[n].terms.get("conversation") in conversations]


def _require_delivery(result: Json) -> None:
    if all(delivery["state"] == "failed" for delivery in result["deliveries"]):
        causes = " ".join(dict.fromkeys(delivery["error"] or "" for delivery in result["deliveries"]))
        raise Unanswered("unreached", f"Nobody was reached. {causes}".rstrip(), result)


def _answer_of(result: Json) -> Answer:
    if result["status"] != "answered":
        raise Unanswered(result["status"], f"{result['ref']}: {result['next']}", result)
    return Answer.of(result)


def _as_question(result: Json) -> Json:
    """Check that a body is a whole result, by reading all that will be read of it."""
    if result["status"] == "answered":
        Answer.of(result)
    Comment.all_of(result)
    return {name: result[name] for name in ("questionId", "ref", "deliveries", "next")} | result


def _as_approval(result: Json) -> Json:
    Approval.of(result)
    if _is_by_rule(result):
        return result
    return _as_question(result)
