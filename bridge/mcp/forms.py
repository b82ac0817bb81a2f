"""A form inside the client, beside the cards.

Its answer comes over the agent's own connection, so it is offered only where a relay would be allowed.
"""

from collections.abc import Mapping
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from bridge.core import agents
from bridge.core.transaction import Core, Tx
from bridge.questions import results, routing
from bridge.questions import tools as question_tools
from bridge.questions.arguments import AskArguments
from bridge.questions.replies import answering
from bridge.questions.views import prompt_of
from bridge.questions.waiting import Caller
from channels.text import fields
from channels.text.plain import escape_controls, one_line, shorten
from channels.values import Choose, Field, Prompt, Reply, Sender, Words

_KEY = "answer"
MOST_CORRECTIONS = 2  # after these the call waits for the cards, so that no client is kept in a loop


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
    prompt = await agents.write_call(
        core, caller.agent, None, _ask, caller, arguments, is_offer=params.request_state is None
    )
    if prompt is None:
        return None
    if params.request_state is None:
        return types.InputRequiredResult(input_requests={_KEY: _form(prompt)}, request_state=prompt.id)
    response, tries = (params.input_responses or {}).get(_KEY), params.request_state.removeprefix(prompt.id)
    # Some clients decline without showing anything, so only an accepted form is an answer.
    if tries != params.request_state and isinstance(response, types.ElicitResult) and response.action == "accept":
        entered = dict(response.content or {})
        receipt = await answering.submit_answer(core, _reply(prompt, entered))
        if receipt.errors and len(tries) < MOST_CORRECTIONS:
            again = {_KEY: _form(prompt, receipt.message, entered)}
            return types.InputRequiredResult(input_requests=again, request_state=f"{params.request_state}+")
    return None


def _ask(tx: Tx, caller: Caller, arguments: AskArguments, *, is_offer: bool) -> Prompt | None:
    """Find or store the question, and give it if a form in the client may answer it."""
    question = question_tools.find_or_create(tx, caller, arguments)
    if is_offer and any(comment["new"] for comment in results.comments_of(tx, question)):
        return None  # a form would keep the model from reading it
    if question.closed_at is None and routing.relay_allowed(tx, question):
        return prompt_of(tx, question)
    return None


def _form(prompt: Prompt, problem: str = "", entered: Mapping[str, Any] | None = None) -> types.ElicitRequest:
    choice = {"type": "string", "enum": [one_line(option.label) for option in prompt.options]}
    inputs = {field.name: _input(field) for field in prompt.fields}
    if prompt.options:
        menu = {"type": "array", "items": choice} if prompt.multiple else choice
        inputs[_own(prompt, "choice")] = {"title": "Choose", **menu}
    if prompt.allow_text:
        title = "Or your own words" if prompt.options or prompt.fields else "Your answer"
        inputs[_own(prompt, "text")] = {"type": "string", "title": title}
    for name, value in (entered or {}).items():
        if name in inputs and value is not None:
            inputs[name]["default"] = value
    context = prompt.context or ""
    cut = "\n\n(Cut short. The card has all of it.)" if len(context) > 2_000 else ""
    files = ", ".join(file.name for file in prompt.attachments)
    attached = f"The card has files: {files}" if files else ""
    message = escape_controls(
        "\n\n".join(filter(None, [problem, prompt.question, shorten(context, 2_000) + cut, attached]))
    )
    schema: dict[str, Any] = {"type": "object", "properties": inputs}
    if prompt.fields and not any(option.veto for option in prompt.options):
        schema["required"] = [field.name for field in prompt.fields if field.required]
    return types.ElicitRequest(params=types.ElicitRequestFormParams(message=message, requested_schema=schema))


def _input(field: Field) -> dict[str, Any]:
    labels = {option.value: option.label for option in field.options}
    choice, default = {"type": "string", "enum": list(labels.values())}, field.default
    schema: dict[str, Any] = {"type": "string", "title": field.label, "description": field.description}
    if field.type in ("number", "integer", "boolean"):
        schema |= {"type": field.type, "minimum": field.min, "maximum": field.max, "default": default}
    elif field.type == "choices":
        chosen = [labels[value] for value in default] if isinstance(default, tuple) else None
        schema |= {"type": "array", "items": choice, "default": chosen}
    else:
        schema |= choice if labels else {"format": "date"} if field.type == "date" else {}
        schema["default"] = fields.as_typed(field, default) or None
    return {name: value for name, value in schema.items() if value is not None}


def _own(prompt: Prompt, name: str) -> str:
    """Name an input of ours so that it is no field's."""
    return f"{name}:" if any(field.name == name for field in prompt.fields) else name


def _reply(prompt: Prompt, content: dict[str, Any]) -> Reply:
    chosen, text = content.get(_own(prompt, "choice")) or [], str(content.get(_own(prompt, "text")) or "").strip()
    chosen = chosen if isinstance(chosen, list) else [chosen]
    labels = [one_line(option.label) for option in prompt.options]
    choices = tuple(labels.index(label) if label in labels else -1 for label in chosen)
    entries = tuple((field.name, content[field.name]) for field in prompt.fields if field.name in content)
    action = Choose(choices, text, entries=entries) if choices or prompt.fields else Words(text)
    return Reply(prompt.id, Sender("client", f"the user of {prompt.agent}"), action)
