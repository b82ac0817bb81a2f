"""The answer page, which a card's reply token opens. Scanners fetch every link, so only a POST changes anything."""

import asyncio
from dataclasses import dataclass, replace

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from bridge.core import access
from bridge.core.signing import hash_secret, same
from bridge.core.transaction import Tx
from bridge.inbox import sign_in
from bridge.questions.replies import drafts, proofs, sent_forms
from bridge.web import auth, files, pages
from bridge.web.answer import forms
from bridge.web.answer.forms import Drawn, Filled
from bridge.web.auth import Session, TurnedAway
from bridge.web.services import Services
from channels.values import Receipt, Sender, SentCard
from storage.queries import deliveries, questions
from storage.queries.replies import drafts as stored_drafts


@dataclass(frozen=True, slots=True)
class _Visit:
    """A browser that has a card's token. It has a session here only if it is signed in as the card's recipient."""

    token: str
    sent: SentCard
    session: Session | None

    @property
    def sender(self) -> Sender:
        return Sender(self.sent.channel, self.sent.address, unproven=self.session is None)


def routes(services: Services) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    core, host = services.core, services.host

    async def visit_of(request: Request, token: str, filled: Filled) -> _Visit:
        sent = await host.by_token(token)
        if sent is None:
            raise TurnedAway(pages.unknown_link())
        session, recipient = await auth.session_of(request), core.team.at(sent.channel, sent.address)
        if session and recipient and access.are_two(session.person, recipient):
            values = {"session": session, "recipient": recipient.name, "ref": sent.prompt.ref, "unsent": filled.words}
            values |= {"may_read": await core.read_by_key(_may_read, sent, session), "here": _address(token, filled)}
            raise TurnedAway(pages.inbox_page("someone_else.html", 403, **values))
        is_recipient = session and recipient and session.person.name == recipient.name
        return _Visit(token, sent, session if is_recipient else None)

    async def render(visit: _Visit, filled: Filled, receipt: Receipt | None) -> Response:
        sent, admitted = visit.sent, await host.admit(visit.sent.prompt.id, visit.sender)
        if admitted.prompt is None:
            return pages.message("Not for you any more", admitted.message, 403, unsent=filled.words)
        read_back = next((each for each in sent.read_backs if each.id == filled.read_back), None)
        draft = ""
        if filled.action == "send" and admitted.prompt.takes_own_words and not read_back:
            draft = await core.read_by_key(_draft_of, sent, filled.read_back)
        if filled.read_back and not (read_back or draft or receipt or admitted.prompt.outcome):
            receipt = Receipt("closed", f"{sent.prompt.ref} is still open. {drafts.NONE_WAITS}")
        drawn = Drawn(
            prompt=admitted.prompt,
            timezone=sent.timezone,
            url=f"/a/{visit.token}",
            filled=filled,
            receipt=receipt,
            csrf=visit.session.csrf if visit.session else "",
            sign_in_at=sent.address if proofs.is_needed(admitted.prompt, visit.sender) else None,
            is_local=core.policy.is_local,
            draft=draft,
        )
        name = "read_back.html" if read_back and not (receipt or drawn.sign_in_at) else "answer.html"
        return await asyncio.to_thread(pages.mail_page, name, drawn.status, drawn=drawn, read_back=read_back)

    @router.api_route("/a/{token}", methods=["GET", "HEAD"])
    async def show(request: Request, token: str) -> Response:
        query = request.query_params
        preset = Filled(query.get("do", ""), forms.choices_of(query.getlist("o")), read_back=query.get("r", ""))
        visit = await visit_of(request, token, preset)
        question_id = visit.sent.prompt.id
        receipt = await core.read_by_key(sent_forms.receipt_of, question_id, visit.sender, query.get("sent", ""))
        kept = await core.read_by_key(sent_forms.kept_entries, question_id, visit.sender)
        return await render(visit, preset.with_entries(kept), receipt)

    @router.post("/a/{token}")
    async def answer(request: Request, token: str) -> Response:
        form = await request.form(max_files=0)
        filled = request.state.filled = Filled.read(form)
        visit = await visit_of(request, token, filled)
        # A browser sends Origin with every form, and only a page of ours has the session's token.
        is_ours = "origin" not in request.headers or (
            visit.session and same(forms.text_of(form, "csrf"), visit.session.csrf)
        )
        sender = visit.sender if is_ours else replace(visit.sender, unproven=True)
        receipt = await filled.send(host, visit.sent.prompt, sender, visit.sent.delivery_id)
        if filled.leads_on(receipt):
            return RedirectResponse(f"/a/{token}?sent={filled.form}#answer", 303)
        return await render(visit, filled.left_after(receipt), receipt)

    @router.post("/a/{token}/sign-in")
    async def mail_a_link(request: Request, token: str) -> Response:
        filled = Filled.read(await request.form(max_files=0))
        visit = await visit_of(request, token, filled)
        sent, may_answer = visit.sent, (await host.admit(visit.sent.prompt.id, visit.sender)).prompt is not None
        wanted = (sent.address, filled.as_query(), sent.delivery_id)
        if not (may_answer and await core.write_about(sign_in.SCOPE, sign_in.send_link, *wanted)):
            message = (
                "No new link was sent, since the last one still works. Sign in by it, and then open this page again."
            )
            return await render(visit, filled, Receipt("open", message))
        where = "is printed in the server's terminal" if core.policy.is_local else f"is on its way to {sent.address}"
        return await render(visit, filled, Receipt("noted", f"A sign-in link {where}. It leads back to this choice."))

    @router.get("/a/{token}/live")
    async def live(token: str) -> Response:
        """Give a stamp that differs whenever the question has changed."""
        version = await core.read_by_key(_version_for, token)
        if version is None:
            return pages.unknown_link()
        return PlainTextResponse(str(version), headers={"Cache-Control": "no-store"})

    @router.api_route("/a/{token}/files/{file_id}", methods=["GET", "HEAD"])
    async def file(token: str, file_id: str) -> Response:
        sent = await host.by_token(token)
        if sent is None:
            return pages.unknown_link()
        admitted = await host.admit(sent.prompt.id, Sender(sent.channel, sent.address))
        if admitted.kind == "refused":
            return pages.message("Not for you any more", admitted.message, 403)
        return await files.served(services, sent.prompt, file_id)

    return router


def _may_read(tx: Tx, sent: SentCard, session: Session) -> bool:
    return access.may_read_question(tx.team, session.sender, questions.get(tx.conn, sent.prompt.id))


def _draft_of(tx: Tx, sent: SentCard, draft_id: str) -> str:
    """Give the words of a mail that this card's recipient wrote, and never those of anyone else."""
    draft = stored_drafts.with_id(tx.conn, sent.prompt.id, draft_id)
    return draft.text if draft and draft.author == sent.address else ""


def _version_for(tx: Tx, token: str) -> int | None:
    """Give the version of a token's question, while its holder may see it. It is asked often, so it reads little."""
    stored = deliveries.find_token(tx.conn, hash_secret(token.lower()))
    if stored is None:
        return None
    delivery = deliveries.get(tx.conn, stored.delivery_id)
    question = questions.get(tx.conn, delivery.question_id)
    person = access.person_for(tx.team, question, Sender(delivery.channel, delivery.address))
    return question.version if person else None


def _address(token: str, filled: Filled) -> str:
    return f"/a/{token}{filled.as_query()}"
