"""Who a reply is from, and whether they may answer."""

from bridge.core import access, events
from bridge.core.team import Person, place
from bridge.core.transaction import Tx
from bridge.questions import routing
from bridge.questions.replies.attempts import NotTaken
from channels.text.plain import one_line, shorten
from channels.values import Prompt, Receipt, Reply, Sender
from storage.models import Delivery, Question
from storage.queries import deliveries


def authorise(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> Person:
    """Give the person behind a reply, or refuse it."""
    sender = reply.sender
    if is_through_agent(sender):
        if not prompt.outcome and not routing.relay_allowed(tx, question):
            raise NotTaken("relay_not_allowed", Receipt("refused", prompt=prompt))
        return Person(sender.address, in_file=False)
    person = access.person_for(tx.team, question, sender)
    if reply.delivery_id:
        delivery = deliveries.get(tx.conn, reply.delivery_id)
        recipient = _recipient_of(tx, question, delivery, reply)
        if person != recipient and place(delivery.channel, sender.address) not in recipient.places:
            message = (
                f"A reply to {prompt.ref} came from {shorten(one_line(sender.address), 100)}, which is not your "
                "address, so it was not taken. Reply from the address that this mail was sent to."
            )
            raise NotTaken("wrong_sender", Receipt("refused", message, prompt))
    if person is None:
        raise NotTaken("not_allowed", not_allowed(question))
    return person


def is_through_agent(sender: Sender) -> bool:
    """Say whether a reply came over the agent's own connection, and so is only as good as the agent's word."""
    return sender.via in ("relayed", "client")


def not_allowed(question: Question) -> Receipt:
    ref = events.ref(question)
    return Receipt("refused", f"You are not one of the people who may answer {ref}, so nothing was changed.")


def _recipient_of(tx: Tx, question: Question, delivery: Delivery, reply: Reply) -> Person:
    """Give the person whose card a reply answers, or refuse it if they have lost the route."""
    recipient = tx.team.at(delivery.channel, delivery.address)
    if recipient and access.reaches(tx.team, question, delivery):
        return recipient
    if reply.message and reply.message.needs_note:  # they are sent nothing more
        raise NotTaken("not_allowed", Receipt("refused"))
    raise NotTaken("not_allowed", not_allowed(question))
