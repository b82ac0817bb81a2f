"""The inbox's open questions: the list, and one question with its form."""

import asyncio
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.sse import format_sse_event

from bridge.core import access, event_order, events
from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from bridge.inbox import history, open_questions
from bridge.inbox.open_questions import Filters
from bridge.questions import timeline
from bridge.questions.replies import sent_forms
from bridge.web import files
from bridge.web.answer.forms import Drawn, Filled
from bridge.web.auth import Session, SignedIn
from bridge.web.calls import LARGEST_ID
from bridge.web.inbox.page import Search, render
from bridge.web.services import Services
from channels.values import Receipt
from storage.models import Delivery
from storage.queries import events as stored_events
from storage.types import DeliveryState, Kind, Urgency

POLL_MILLISECONDS = 2_000
RETRY_SECONDS = 5  # for which Retry waits to see what happens
MOST_NUMBERS = 500

Back = Annotated[str, Query(max_length=2_000)]  # the list's own query, to return to the same place in it


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)
    core, changes = services.core, 0

    def count(topics: Collection[str]) -> None:
        nonlocal changes
        changes += events.ANY_QUESTION_TOPIC in topics

    core.on_commit.append(count)

    async def question_page(
        session: Session,
        name: str,
        back: str,
        filled: Filled,
        receipt: Receipt | None,
        after: int = 0,
        retried: str = "",
    ) -> Response:
        def load(tx: Tx) -> dict[str, Any]:
            question = open_questions.visible(tx, session.sender, name)
            item = open_questions.item(tx, session.sender, question)
            tried = open_questions.retried(tx, session.sender, name, _numbers(retried)) if retried else []
            told = {"numbers": retried, "receipt": _retry_receipt(tried)} if retried else None
            return {"item": item, "timeline": timeline.page(tx, question, after), "retried": told}

        await event_order.catch_up(core)
        values = await core.read(load)
        drawn = Drawn(
            prompt=values["item"].prompt,
            timezone=session.person.timezone,
            url=_address(values["item"].prompt.ref, back=back),
            filled=filled,
            receipt=receipt,
            csrf=session.csrf,
            may_answer=values["item"].standing not in ("not asked", "started"),
            has_started=values["item"].standing == "started",
        )
        return await render(services, session, "question", drawn.status, drawn=drawn, back=back, **values)

    @router.get("")
    async def listing(
        session: SignedIn,
        show: Literal["yours", "others", "all"] = "yours",
        urgency: Urgency | Literal[""] = "",
        kind: Kind | Literal[""] = "",
        route: Search = "",
        q: Search = "",
        page: Annotated[int, Query(ge=1)] = 1,
        also: str = "",
    ) -> Response:
        """`also` names the rows that a page already shows, so that it learns how each really stands."""
        filters = Filters(show, urgency or None, kind or None, route or None, q, page)

        def load(tx: Tx) -> dict[str, Any]:
            found = open_questions.listing(tx, session.sender, filters)
            shown_already = open_questions.items(tx, session.sender, _numbers(also))
            return {"listing": found, "also": shown_already, "notices": history.latest_notices(tx, session.sender)}

        given = {"show": "" if show == "yours" else show, "urgency": urgency, "kind": kind, "route": route, "q": q}
        query = {name: value for name, value in given.items() if value}
        return await render(services, session, "open", filters=filters, query=query, **await core.read(load))

    @router.get("/q/{name}")
    async def show(
        session: SignedIn,
        name: str,
        back: Back = "",
        sent: str = "",
        retried: Annotated[str, Query(max_length=2_000)] = "",
        after: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
    ) -> Response:
        def load(tx: Tx) -> tuple[Filled, Receipt | None]:
            question_id = open_questions.visible(tx, session.sender, name).id
            kept = sent_forms.kept_entries(tx, question_id, session.sender)
            return Filled().with_entries(kept), sent_forms.receipt_of(tx, question_id, session.sender, sent)

        return await question_page(session, name, back, *await core.read(load), after, retried)

    @router.post("/q/{name}")
    async def answer(request: Request, session: SignedIn, name: str, back: Back = "") -> Response:
        filled = Filled.read(await request.form(max_files=0))
        prompt = await core.read_by_key(open_questions.prompt_to_act_on, session.sender, name)
        receipt = await filled.send(services.host, prompt, session.sender)
        if filled.leads_on(receipt):
            return RedirectResponse(_address(prompt.ref, back=back, sent=filled.form) + "#answer", 303)
        return await question_page(session, name, back, filled.left_after(receipt), receipt)

    @router.get("/q/{name}/files/{file_id}")
    async def file(session: SignedIn, name: str, file_id: str) -> Response:
        prompt = await core.read_by_key(open_questions.visible_prompt, session.sender, name)
        return await files.served(services, prompt, file_id)

    @router.post("/q/{name}/retry")
    async def retry(session: SignedIn, name: str, back: Back = "") -> Response:
        numbers = await core.write(open_questions.retry, session.sender, name)
        with suppress(TimeoutError), core.signals.watch(events.ANY_QUESTION_TOPIC) as watch:
            async with asyncio.timeout(RETRY_SECONDS):
                while any(map(_is_under_way, await core.read(open_questions.retried, session.sender, name, numbers))):
                    await watch.wait(1)
        return RedirectResponse(
            _address(name, back=back, retried=",".join(map(str, numbers)) or "none") + "#answer", 303
        )

    @router.get("/live")
    async def live(session: SignedIn) -> Response:
        """Give a stamp that differs whenever something has changed, as one server-sent event.

        The response ends at once. A browser has six connections to a site, and a stream for each tab would use them up.
        """
        last = await core.read_by_key(lambda tx: stored_events.last_id(tx.conn))
        standing = [session.id, access.readable_routes(core.team, session.sender), session.person.role]
        theirs = hash_secret(ascii(standing))[:8]
        event = format_sse_event(data_str=f"changed {last} {changes} {theirs}", retry=POLL_MILLISECONDS)
        return Response(event, media_type="text/event-stream", headers={"Cache-Control": "no-store"})

    return router


def _address(name: str, **query: str | None) -> str:
    given = urlencode({key: value for key, value in query.items() if value})
    return f"/inbox/q/{name}" + (f"?{given}" if given else "")


def _numbers(listed: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]{1,15}", listed)[-MOST_NUMBERS:]]


def _is_under_way(delivery: Delivery) -> bool:
    return delivery.state == DeliveryState.QUEUED and delivery.error is None


def _retry_receipt(tried: list[Delivery]) -> Receipt:
    def outcome(delivery: Delivery) -> str:
        if delivery.state == DeliveryState.SENT:
            return f"It was sent to {delivery.address}."
        if _is_under_way(delivery):
            return f"It is still being sent to {delivery.address}."
        return f"It failed again for {delivery.address}: {delivery.error}"

    all_sent = all(delivery.state == DeliveryState.SENT for delivery in tried)
    return Receipt("noted" if all_sent else "open", " ".join(map(outcome, tried)) or "There was nothing to retry.")
