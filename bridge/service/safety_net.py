"""One shared look at the event log, which catches any wake-up that was missed.

A command's commit sends none on SQLite. On PostgreSQL a listener can be cut off, and a pooler passes nothing on.
"""

from bridge.core import events
from bridge.core.event_types.people import PersonAway, PersonBack
from bridge.core.event_types.sessions import SessionResumed, SessionStopped
from bridge.core.transaction import Core, Tx
from storage.queries import events as stored_events
from storage.queries import questions, sessions
from storage.queries.events import Change


class SafetyNet:
    def __init__(self, core: Core) -> None:
        self._core = core
        with core.reading() as tx:
            self._seen = stored_events.last_id(tx.conn)

    async def sweep(self) -> None:
        self._seen, topics = await self._core.read(self._since_last)
        self._core.signals.publish(topics)

    def _since_last(self, tx: Tx) -> tuple[int, set[str]]:
        missed = stored_events.changes_after(tx.conn, self._seen)
        topics = {topic for change in missed for topic in (*events.topics_of(change), *_further_topics(tx, change))}
        return missed[-1].id if missed else self._seen, topics


def _further_topics(tx: Tx, change: Change) -> list[str]:
    """Give the topics that an event's write announced beside the event's own."""
    if change.session_id:
        return [events.session_topic(change.session_id)]
    if change.type in (SessionStopped.type, SessionResumed.type):
        number = int(stored_events.get(tx.conn, change.id).details["session"].removeprefix("S-"))
        session = sessions.by_number(tx.conn, number)
        return [events.session_topic(session.id)] if session else []
    if change.type == PersonAway.type:
        name = stored_events.get(tx.conn, change.id).details["by"]
        theirs = [question.id for question in questions.every_open(tx.conn) if name in question.people]
        return [events.ANY_QUESTION_TOPIC, *theirs]
    return [events.ANY_QUESTION_TOPIC] if change.type == PersonBack.type else []
