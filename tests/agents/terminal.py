"""An agent program in a real terminal, with someone at the desk."""

import subprocess

from tests.agents.programs import BIN, PROMPT
from tests.fakes.machine import missing
from tests.world import eventually


class Terminal:
    def __init__(self, program, steps, *flags):
        self._program = program
        program.model.steps, program.model.results = steps, []
        try:
            self._tmux("new-session", "-d", "-x", "150", "-y", "50", str(BIN / program.binary), *flags, PROMPT)
        except FileNotFoundError:
            missing("tmux")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux("kill-server")

    def _tmux(self, *arguments):
        command = ["tmux", "-S", "../tmux", *arguments]  # a server of this test's own
        return subprocess.run(command, env=self._program.env, cwd=self._program.project, capture_output=True).stdout

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p").decode()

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
