"""A form inside the client, beside the cards.

Its answer comes over the agent's own connection, so it is offered only where a relay would be allowed.
"""

from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from bridge.core.transaction import Core
from bridge.questions import answering, routing
from bridge.questions import tools as question_tools
from bridge.questions.arguments import AskArguments
from bridge.questions.views import prompt_of
from bridge.questions.waiting import Caller
from channels.text.plain import one_line, shorten, visible
from channels.values import Choose, Prompt, Reply, Sender, Words

_KEY = "answer"


def is_supported(context: ServerRequestContext[Any, Any]) -> bool:
    """Say whether the client can show a form. A legacy client of a stateless server could not send it back."""
    capabilities = context.session.client_capabilities
    offer = capabilities.elicitation if capabilities else None
    return context.protocol_version in MODERN_PROTOCOL_VERSIONS and bool(
        offer and (offer.form is not None or offer.url is None)
    )


async def step(
    core: Core, caller: Caller, arguments: AskArguments, params: types.CallToolRequestParams
) -> types.InputRequiredResult | None:
    """Offer the form, or take it back in. After None, the call goes on as any other."""
    question, _ = await core.write(question_tools.find_or_create, caller, arguments)
    prompt = prompt_of(question)
    if prompt.outcome or not routing.relay_allowed(question):
        return None
    if params.request_state is None:
        return types.InputRequiredResult(input_requests={_KEY: _form(prompt)}, request_state=prompt.id)
    response = (params.input_responses or {}).get(_KEY)
    # Some clients decline without showing anything, so only an accepted form is an answer.
    if params.request_state == prompt.id and isinstance(response, types.ElicitResult) and response.action == "accept":
        await answering.submit_answer(core, _reply(prompt, response.content or {}))
    return None


def _form(prompt: Prompt) -> types.ElicitRequest:
    choice = {"type": "string", "enum": [one_line(option.label) for option in prompt.options]}
    fields: dict[str, Any] = {}
    if prompt.options:
        fields["choice"] = {"title": "Choose", **({"type": "array", "items": choice} if prompt.multiple else choice)}
    if prompt.allow_text:
        fields["text"] = {"type": "string", "title": "Or your own words" if prompt.options else "Your answer"}
    context = prompt.context or ""
    cut = "\n\n(Cut short. The card has all of it.)" if len(context) > 2_000 else ""
    message = visible(f"{prompt.question}\n\n{shorten(context, 2_000)}{cut}".strip())
    schema = {"type": "object", "properties": fields}
    return types.ElicitRequest(params=types.ElicitRequestFormParams(message=message, requested_schema=schema))


def _reply(prompt: Prompt, content: dict[str, Any]) -> Reply:
    chosen, text = content.get("choice") or [], str(content.get("text") or "").strip()
    chosen = chosen if isinstance(chosen, list) else [chosen]
    labels = [one_line(option.label) for option in prompt.options]
    sender = Sender("client", f"the user of {prompt.agent}")
    choices = tuple(labels.index(label) if label in labels else -1 for label in chosen)
    return Reply(prompt.id, sender, Choose(choices, text) if choices else Words(text))
