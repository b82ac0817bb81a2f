"""Reading a channel's thread before a short pick is taken. It may answer a message whose event is still on the way.

Others can overtake a message while it waits for that. So a no never waits, nor does anything that a voter writes.
"""

import asyncio
from typing import NamedTuple

from channels.slack.api import Json, SlackApi, SlackError
from channels.slack.messages import is_human, is_ours
from channels.text import agreement
from channels.text.replies import is_pick_only_in_silence, read_chat
from channels.values import Prompt

READ_AGAIN_SECONDS = 1.5  # a click must be acknowledged within three
LATEST_EVENT_SECONDS = 600  # Slack's last retry comes after about six minutes
MOST_MESSAGES = 20


class Found(NamedTuple):
    messages: list[Json]  # people's, in the order in which they were written
    after_an_app: bool = False  # another app has written before the pick. Its events are not passed on


def is_wanted(text: str, prompt: Prompt) -> bool:
    if prompt.outcome or prompt.own_vote or not is_pick_only_in_silence(text, prompt):
        return False
    the_no = (agreement.pair_of(prompt) or {}).get(False)
    return not any(index == the_no or prompt.options[index].veto for index in read_chat(text, prompt).choices)


async def around(api: SlackApi, channel: str, message: Json) -> Found:
    """Give a message with those near it. If it has been edited since, it is there twice."""
    try:
        async with asyncio.timeout(READ_AGAIN_SECONDS):
            me = await api.identity()
            pages = api.messages("conversations.replies", channel=channel, ts=message["thread_ts"])
            thread = [each async for each in pages if not is_ours(each, me)]
    except (SlackError, TimeoutError):
        return Found([message])
    at = _time_of(message)
    near = [each for each in thread if is_human(each) and _time_of(each) > at - LATEST_EVENT_SECONDS]
    after_an_app = any(not is_human(each) and _time_of(each) < at for each in thread)
    return Found(sorted([message, *near[-MOST_MESSAGES:]], key=_time_of), after_an_app)


def _time_of(message: Json) -> float:
    return float(message["ts"])
