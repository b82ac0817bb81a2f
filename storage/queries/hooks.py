"""What links an agent program's hooks to their questions."""

from storage.engine.rows import Rows
from storage.models import HookWait, TerminalPrompt

_prompts = Rows(TerminalPrompt, "key")
find_prompt, add_prompt, remove_prompt = _prompts.find, _prompts.add, _prompts.remove

_waits = Rows(HookWait, "key")
find_wait, add_wait = _waits.find, _waits.add
