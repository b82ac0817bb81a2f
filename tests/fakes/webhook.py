"""A webhook receiver on loopback, which checks each signature."""

from aiohttp import web
from standardwebhooks import Webhook

SECRET = "whsec_c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0"


class Receiver:
    def __init__(self):
        self.events = []
        self.ports = []  # from which each event came

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/", self._receive)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.settings = {"webhook_url": f"http://127.0.0.1:{self._runner.addresses[0][1]}/", "webhook_secret": SECRET}
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _receive(self, request):
        self.events.append(Webhook(SECRET).verify(await request.read(), dict(request.headers)))
        self.ports.append(request.transport and request.transport.get_extra_info("peername")[1])
        return await self.respond(request)

    async def respond(self, request):
        return web.Response(status=204)
