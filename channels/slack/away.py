"""`/askbridge away` and `/askbridge back`."""

from channels.protocol import ChannelHost
from channels.slack import views
from channels.slack.mrkdwn import Json
from channels.values import Sender

COMMANDS = ("away", "back")


async def command(host: ChannelHost, sender: Sender, verb: str, duration: str) -> Json:
    if verb == "back" or duration.lower() == "off":
        return views.private((await host.come_back(sender)).message)
    if not duration:
        status = (await host.queue(sender, 0)).away
        if status is None:
            return views.private("You are not away. To be left out for three days, type /askbridge away 3d.")
        return views.private(f"{status} {views.TO_COME_BACK}")
    receipt = await host.go_away(sender, duration)
    if receipt.kind == "noted":
        return views.private(f"{receipt.message} {views.TO_COME_BACK}")
    return views.private(receipt.message)
