"""Files in a card's thread."""

import json

from channels.slack.api import FIXES, SlackApi, SlackError
from channels.values import Attachment


async def upload(api: SlackApi, file: Attachment, content: bytes) -> str:
    place = await api.call("files.getUploadURLExternal", filename=file.name, length=len(content))
    await api.put_file(place["upload_url"], content)
    return str(place["file_id"])


async def share(api: SlackApi, message_id: str, file: Attachment, file_id: str, *, unsure: bool) -> None:
    """Complete an upload, which Slack allows once."""
    channel, _, ts = message_id.partition(":")
    is_there = await _is_in_thread(api, channel, ts, file_id) if unsure else False
    if is_there:
        return
    try:
        files = json.dumps([{"id": file_id, "title": file.name}])
        await api.call("files.completeUploadExternal", files=files, channel_id=channel, thread_ts=ts)
    except SlackError as error:
        # Slack shows a file a moment after it is completed, so the refusal of a second try means that the first worked.
        if not (unsure and error.permanent) or error.code in FIXES:
            raise


async def _is_in_thread(api: SlackApi, channel: str, ts: str, file_id: str) -> bool:
    try:
        async for message in api.messages("conversations.replies", channel=channel, ts=ts):
            if any(file.get("id") == file_id for file in message.get("files") or ()):
                return True
    except SlackError as error:
        if not error.permanent:  # Slack may refuse a bot this method in channels
            raise
    return False
