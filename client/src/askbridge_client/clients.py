"""The two clients. Each only carries out the steps of `steps`."""

import asyncio
import functools
import inspect
import os
import ssl
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack, cast, overload

import httpx

from askbridge_client.comments import Callback
from askbridge_client.errors import Refused
from askbridge_client.functions import BoundCall
from askbridge_client.steps import Request, Session, Step, Steps
from askbridge_client.values import Answer, Approval, ApprovalTerms, Call, Comment, Message, MessageTerms, QuestionTerms

DEFAULT_URL = "http://127.0.0.1:8765"

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Options = Sequence[str | Mapping[str, Any]] | None


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class BaseClient:
    """It keeps no connection between calls, so one client can serve any thread and any event loop."""

    def __init__(self, url: str | None = None, api_key: str | None = None, *, patience: float = 600) -> None:
        """Take ASKBRIDGE_URL and ASKBRIDGE_API_KEY unless they are given.

        `patience` is how many seconds a wait goes on while the server is away.
        """
        self.url = (url or os.environ.get("ASKBRIDGE_URL") or DEFAULT_URL).strip().rstrip("/").removesuffix("/mcp")
        self._key, self._patience = (api_key or os.environ.get("ASKBRIDGE_API_KEY", "")).strip(), patience
        if not self.url.startswith(("http://", "https://")):
            raise Refused("invalid_argument", "ASKBRIDGE_URL must start with http:// or https://.")
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise Refused("unauthorized", "Set ASKBRIDGE_API_KEY to a key. `askbridge keys add NAME` makes one.")

    @overload
    def require_approval(self, function: F, /) -> F: ...
    @overload
    def require_approval(self, /, *, name: str | None = None, **terms: Unpack[ApprovalTerms]) -> Callable[[F], F]: ...
    def require_approval(
        self, function: F | None = None, /, *, name: str | None = None, **terms: Unpack[ApprovalTerms]
    ) -> F | Callable[[F], F]:
        """Make a function, plain or async, wait for an approval of its arguments. It raises `Denied` without one."""

        def decorate(function: F) -> F:
            @functools.wraps(function)
            def plain(*args: Any, **kwargs: Any) -> Any:
                bound, session = BoundCall(function, args, kwargs), self._session()
                [approval] = self._run(session.approve([bound.as_call(name, terms)]))
                if denial := bound.denial(approval):
                    self._run(session.report_not_made(approval, denial.message))
                    raise denial
                return bound.make(approval)

            @functools.wraps(function)
            async def awaited(*args: Any, **kwargs: Any) -> Any:
                bound, session = BoundCall(function, args, kwargs), self._session()
                [approval] = await self._arun(session.approve([bound.as_call(name, terms)]))
                if denial := bound.denial(approval):
                    await self._arun(session.report_not_made(approval, denial.message))
                    raise denial
                return await bound.make(approval)

            return cast("F", awaited if inspect.iscoroutinefunction(function) else plain)

        return decorate(function) if function else decorate

    def _session(self) -> Session:
        return Session(self.url, self._patience)

    def _uploading(self, file: str | os.PathLike[str] | bytes, name: str | None) -> Steps[str]:
        if isinstance(file, bytes):
            return self._session().upload(name or "file", file)
        return self._session().upload(name or Path(file).name, Path(file).read_bytes())

    def _http(self) -> dict[str, Any]:
        is_local = httpx.URL(self.url).host in ("127.0.0.1", "localhost", "::1")  # a proxy cannot reach those
        headers = {"Authorization": f"Bearer {self._key}"}
        return {"base_url": f"{self.url}/api/v1", "headers": headers, "verify": _tls(), "trust_env": not is_local}

    def _run(self, steps: Steps[T]) -> T:
        with httpx.Client(**self._http()) as http:
            resume: Callable[[Any], Step] = steps.send
            outcome: object = None
            while True:
                try:
                    step = resume(outcome)
                except StopIteration as done:
                    return cast("T", done.value)
                try:
                    resume, outcome = steps.send, None
                    if isinstance(step, Request):
                        outcome = http.send(_built(http, step))
                    elif isinstance(step, Callback):
                        _call_plainly(step)
                    else:
                        time.sleep(step)
                except BaseException as error:  # the steps decide what to do about it, Ctrl-C included
                    resume, outcome = steps.throw, error

    async def _arun(self, steps: Steps[T]) -> T:
        async with httpx.AsyncClient(**self._http()) as http:
            resume: Callable[[Any], Step] = steps.send
            outcome: object = None
            while True:
                try:
                    step = resume(outcome)
                except StopIteration as done:
                    return cast("T", done.value)
                try:
                    resume, outcome = steps.send, None
                    if isinstance(step, Callback):
                        await _call_and_await(step)
                    elif not isinstance(step, Request):
                        await asyncio.sleep(step)
                    elif step.is_clean_up:
                        outcome = await _despite_cancelling(asyncio.ensure_future(http.send(_built(http, step))))
                    else:
                        outcome = await http.send(_built(http, step))
                except BaseException as error:
                    resume, outcome = steps.throw, error


class Client(BaseClient):
    """Asks, and blocks until a person has answered. A wait goes on across time-outs and restarts."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def ask(
        self, question: str, options: Options = None, *, key: str | None = None, **terms: Unpack[QuestionTerms]
    ) -> Answer:
        """Give the answer, or raise `Unanswered`. With a `key`, a later call finds the same question."""
        return self._run(self._session().ask(question, options, key, terms))

    def approve(
        self, tool: str, input: Mapping[str, Any], *, call_id: str | None = None, **terms: Unpack[ApprovalTerms]
    ) -> Approval:
        """Give the decision on one exact action. Run only its `input`."""
        return self.approve_all([Call(tool, input, call_id, terms)])[0]

    def approve_all(self, calls: Sequence[Call]) -> list[Approval]:
        """Send a card for each call at once, and give the decisions in the calls' order."""
        return self._run(self._session().approve(calls))

    def notify(self, text: str, *, question: str | None = None, **terms: Unpack[MessageTerms]) -> Message:
        """Send a notice, or write in the threads of the `question` that has this id or ref."""
        return self._run(self._session().notify(text, question, terms))

    def take_as_answer(self, comment: Comment) -> Answer:
        """Close a question with a comment that settles it, word for word. If it has closed, give that answer."""
        return self._run(self._session().take_as_answer(comment))

    def upload(self, file: str | os.PathLike[str] | bytes, name: str | None = None) -> str:
        """Upload a file, and give the id that `attachments` takes."""
        return self._run(self._uploading(file, name))


class AsyncClient(BaseClient):
    """The same as `Client`, for asyncio."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        pass

    async def ask(
        self, question: str, options: Options = None, *, key: str | None = None, **terms: Unpack[QuestionTerms]
    ) -> Answer:
        return await self._arun(self._session().ask(question, options, key, terms))

    async def approve(
        self, tool: str, input: Mapping[str, Any], *, call_id: str | None = None, **terms: Unpack[ApprovalTerms]
    ) -> Approval:
        return (await self.approve_all([Call(tool, input, call_id, terms)]))[0]

    async def approve_all(self, calls: Sequence[Call]) -> list[Approval]:
        return await self._arun(self._session().approve(calls))

    async def notify(self, text: str, *, question: str | None = None, **terms: Unpack[MessageTerms]) -> Message:
        return await self._arun(self._session().notify(text, question, terms))

    async def take_as_answer(self, comment: Comment) -> Answer:
        return await self._arun(self._session().take_as_answer(comment))

    async def upload(self, file: str | os.PathLike[str] | bytes, name: str | None = None) -> str:
        return await self._arun(self._uploading(file, name))


def _call_plainly(step: Callback) -> None:
    returned = step.function(step.comment)
    if inspect.iscoroutine(returned):
        returned.close()
        raise Refused("invalid_argument", "An async `on_comment` needs a call that is awaited, as in `AsyncClient`.")


async def _call_and_await(step: Callback) -> None:
    returned = step.function(step.comment)
    if inspect.isawaitable(returned):
        await returned


def _built(http: httpx.Client | httpx.AsyncClient, step: Request) -> httpx.Request:
    timeout = httpx.Timeout(step.timeout, connect=5)
    return http.build_request(step.method, step.path, content=step.content, params=step.params, timeout=timeout)


async def _despite_cancelling(request: "asyncio.Future[httpx.Response]") -> httpx.Response:
    """Finish a short request. Under anyio, a cancelled task is cancelled again at each await."""
    while not request.done():
        with suppress(asyncio.CancelledError):
            await asyncio.wait([request])
    return request.result()
