"""`send_message`, as MCP and REST both call it."""

from bridge.core import agents, events
from bridge.core.agents import Agent, agent_named
from bridge.core.errors import Refusal
from bridge.core.transaction import Core, Tx
from bridge.messages import notices, threads
from bridge.messages.arguments import MessageArguments, MessageResult
from bridge.questions import asking, next_steps, pickups, repeats, results, shapes
from bridge.questions.kinds import kind_of
from bridge.questions.views import is_notice
from bridge.questions.waiting import Caller
from storage.models import AgentMessage, Question
from storage.queries import deliveries, questions, tasks
from storage.queries.replies import agent_messages, comments
from storage.types import DeliveryState

REPEAT_SECONDS = 120  # the same call within this time is one that is being tried again
HOUR = 3_600


async def send_message(core: Core, caller: Caller, arguments: MessageArguments) -> MessageResult:
    send = _about_question if arguments.question_id else _as_notice
    return await agents.write_call(core, caller.agent, None, send, caller.agent, arguments)


def _as_notice(tx: Tx, agent: Agent, arguments: MessageArguments) -> MessageResult:
    notice = questions.latest_with_fingerprint(tx.conn, notices.fingerprint_of(agent, arguments))
    is_recent = notice is not None and tx.now - notice.created_at < REPEAT_SECONDS
    repeat = notice is not None and is_recent and not deliveries.all_have_failed(tx.conn, notice.id)
    if notice is None or not repeat:
        _check_limit(tx, agent)
        notice = notices.create(tx, agent, arguments)
    return _result(tx, notice, notice.id, results.describe(tx, notice)["deliveries"], repeat=repeat)


def _about_question(tx: Tx, agent: Agent, arguments: MessageArguments) -> MessageResult:
    question = _question_named(tx, agent, arguments.question_id or "")
    if earlier := _just_sent(tx, question, arguments):
        return _result(tx, question, earlier.id, [], repeat=True)
    _check_limit(tx, agent)
    message, placed = threads.create(tx, agent, question, arguments)
    return _result(tx, question, message.id, placed, repeat=False)


def _question_named(tx: Tx, agent: Agent, name: str) -> Question:
    """Give a question of this agent's, or one on a task that it has taken over."""
    question = asking.lookup(tx, name)
    if question and question.task_id and tasks.get(tx.conn, question.task_id).agent == agent.name:
        repeats.require_route_access(agent, question)
        return question
    return asking.own(tx, agent, name)


def _just_sent(tx: Tx, question: Question, arguments: MessageArguments) -> AgentMessage | None:
    """Find the message that a call repeats. After a comment that the agent has read, the same words are a new one."""
    for message in agent_messages.of_question(tx.conn, question)[-1:]:
        files = [file["id"] for file in message.attachments]
        is_same = message.text == arguments.text and set(files) == set(arguments.attachments) and not message.error
        later = comments.of_question(tx.conn, question)[message.comments_before :]
        if is_same and tx.now - message.at < REPEAT_SECONDS and all(each.returned_at is None for each in later):
            return message
    return None


def _check_limit(tx: Tx, agent: Agent) -> None:
    since = tx.now - HOUR
    sent = agent_messages.count_since(tx.conn, agent.name, since)
    sent += questions.count_notices_since(tx.conn, agent.name, since)
    if sent >= tx.policy.max_open:
        limit = f"You have sent {tx.policy.max_open} messages within the hour, which is the limit."
        raise Refusal("rate_limited", f"{limit} Put what is left in one message, later.")


def _result(
    tx: Tx, question: Question, message_id: str, placed: list[shapes.Delivery], *, repeat: bool
) -> MessageResult:
    said = results.comments_of(tx, question)
    news = next_steps.about_new_comments(question, said)
    went = _how_it_went(placed, repeat=repeat)
    if news:
        comments.mark_returned(tx.conn, question.id, tx.now)
    if news and (question.closed_at is None or question.collected_at is not None):
        pickups.mark_read(tx, questions.get(tx.conn, question.id))
    return {
        "messageId": message_id,
        "questionId": question.id,
        "ref": events.ref(question),
        "repeat": repeat,
        "deliveries": placed,
        "comments": said,
        "next": " ".join(filter(None, [news, went, _what_follows(tx, question, has_news=bool(news))])),
    }


def _how_it_went(placed: list[shapes.Delivery], *, repeat: bool) -> str:
    if repeat:
        return "You had just sent this, so nothing new was sent."
    if any(delivery["state"] != DeliveryState.FAILED for delivery in placed):
        return "Your message is on its way."
    cause = placed[0]["error"] if placed else "Nobody on its route has a working channel."
    return f"Your message is only on its page. {cause}"


def _what_follows(tx: Tx, question: Question, *, has_news: bool) -> str:
    if own_step := kind_of(tx, question).overriding_step(tx, question):
        return own_step
    if has_news:  # that says what to do
        return ""
    if question.closed_at is None:
        return "The question is still open: wait_for_answer returns its answer or the next comment."
    if question.collected_at is None:
        return "The question has closed: read its outcome with wait_for_answer."
    reply = "Any reply is in get_my_work, under `messages`."
    if agent_named(tx, question.agent).tools == "questions":
        reply = "wait_for_answer returns any reply."
    if is_notice(tx, question):
        return f"It needs no answer. {reply}"
    return reply
