"""An agent program in a real terminal, with someone at the desk."""

import asyncio
import os
import subprocess
import tempfile

from tests.agents.programs import BIN, PROMPT
from tests.fakes.machine import missing
from tests.world import eventually


class Terminal:
    def __init__(self, program, steps, *flags, prompt=PROMPT, folder=None):
        self._program = program
        self._socket = tempfile.mktemp(prefix="tmux", dir=program.world.folder)  # a server of this terminal's own
        command = [str(BIN / program.binary), *flags, *filter(None, [prompt])]
        program.model.steps, program.model.results = steps, []
        try:
            self._tmux("new-session", "-d", "-x", "150", "-y", "50", "-c", str(folder or program.project), *command)
        except FileNotFoundError:
            missing("tmux")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux("kill-server")

    def _tmux(self, *arguments):
        command = ["tmux", "-S", os.path.relpath(self._socket, self._program.project), *arguments]
        return subprocess.run(command, env=self._program.env, cwd=self._program.project, capture_output=True).stdout

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p").decode()

    @property
    def pid(self):
        return int(self._tmux("display-message", "-p", "#{pane_pid}"))

    def send(self, key):
        self._tmux("send-keys", key)

    async def type(self, text):
        self._tmux("send-keys", "-l", text)
        await self.shows(text)

    async def enter(self, text, key="Enter"):
        await self.type(text)
        await asyncio.sleep(0.5)  # an Enter that follows at once is taken for part of a paste
        self.send(key)

    async def shows(self, text):
        try:
            await eventually(lambda: text in self.screen, 60)
        except AssertionError:
            raise AssertionError(f"{text!r} never showed:\n{self.screen}") from None

    async def press(self, key, until_gone):
        """A dialog ignores keys for a moment after it opens."""

        def pressed():
            return until_gone not in self.screen or self._tmux("send-keys", key)

        await eventually(pressed)
