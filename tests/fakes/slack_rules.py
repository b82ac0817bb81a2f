"""What Slack refuses, written down independently of the code that draws the cards."""

import json
import re

INPUTS = ("plain_text_input", "number_input", "datepicker", "radio_buttons", "checkboxes")
INPUTS += ("static_select", "multi_static_select")


class Invalid(Exception):
    def __init__(self, why, code="invalid_blocks"):
        super().__init__(why)
        self.code = code


def units(text):
    return len(text.encode("utf-16-le")) // 2


def require(condition, why):
    if not condition:
        raise Invalid(why)


def check_text(node, limit, plain_only=False):
    require(node["type"] in (("plain_text",) if plain_only else ("plain_text", "mrkdwn")), f"text type {node['type']}")
    require(1 <= units(node["text"]) <= limit, f"text of {units(node['text'])} units, limit {limit}")
    require(not re.search(r"&(?!amp;|lt;|gt;)", node["text"]), "a bare ampersand, or an entity cut in two")


def check_element(element, places):
    kind = element["type"]
    require(kind in places, f"{kind} is not allowed here")
    require(1 <= len(element["action_id"]) <= 255, "action_id")
    if kind == "button":
        check_text(element["text"], 75, plain_only=True)
        require(1 <= len(element.get("value", "x")) <= 2000, "button value")
    elif kind == "plain_text_input":
        require(element.get("max_length", 0) <= 3000, "max_length")
        require(1 <= units(element.get("initial_value", "x")) <= 3000, "initial_value")
    elif kind == "number_input":
        pattern = r"-?\d+(\.\d+)?" if element["is_decimal_allowed"] else r"-?\d+"
        for name in ("initial_value", "min_value", "max_value"):
            require(re.fullmatch(pattern, element.get(name, "0")), name)
    elif kind == "datepicker":
        require(re.fullmatch(r"\d{4}-\d\d-\d\d", element.get("initial_date", "2027-01-01")), "initial_date")
    else:
        options = element["options"]
        require(1 <= len(options) <= (10 if kind in ("checkboxes", "radio_buttons") else 100), "number of options")
        require(len({option["value"] for option in options}) == len(options), "repeated option value")
        initial = element.get("initial_options", [element.get("initial_option", options[0])])
        require(initial and all(option in options for option in initial), "an initial option that is not an option")
        for option in options:
            check_text(option["text"], 75, plain_only=kind != "checkboxes")
            require(1 <= len(option["value"]) <= 150, "option value")
    if confirm := element.get("confirm"):
        for part, limit in (("title", 100), ("text", 300), ("confirm", 30), ("deny", 30)):
            check_text(confirm[part], limit)


def check_blocks(blocks, most):
    require(len(blocks) <= most, f"{len(blocks)} blocks")
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    require(len(set(ids)) == len(ids) and all(len(id_) <= 255 for id_ in ids), "block_id")
    for block in blocks:
        match block["type"]:
            case "section":
                check_text(block["text"], 3000)
                if "accessory" in block:
                    check_element(block["accessory"], ("button", "static_select", "multi_static_select", "checkboxes"))
            case "header":
                check_text(block["text"], 150, plain_only=True)
            case "context":
                require(1 <= len(block["elements"]) <= 10, "context elements")
                for element in block["elements"]:
                    check_text(element, 3000)
            case "actions":
                elements = block["elements"]
                require(1 <= len(elements) <= 25, "action elements")
                require(len({e["action_id"] for e in elements}) == len(elements), "repeated action_id")
                for element in elements:
                    check_element(element, ("button", "static_select", "checkboxes"))
            case "input":
                check_text(block["label"], 2000, plain_only=True)
                check_element(block["element"], INPUTS)
                if "hint" in block:
                    check_text(block["hint"], 2000, plain_only=True)
            case other:
                require(other == "divider", f"block type {other}")


def check_message(message):
    blocks = message.get("blocks") or []
    check_blocks(blocks, 50)
    if units(json.dumps(blocks, ensure_ascii=False)) > 10_000:
        raise Invalid("blocks too long", "msg_blocks_too_long")
    if units(message.get("text", "")) > 4000:
        raise Invalid("text too long", "msg_too_long")
    if not blocks and not message.get("text"):
        raise Invalid("no text", "no_text")


def check_view(view):
    check_blocks(view["blocks"], 100)
    if len(json.dumps(view)) > 250_000:
        raise Invalid("a view is over 250 KB", "view_too_large")
    require(len(view.get("private_metadata", "")) <= 3000, "private_metadata")
    if view["type"] == "modal":
        for part in {"title", "submit", "close"} & view.keys() | {"title"}:
            check_text(view[part], 24, plain_only=True)
        require("submit" in view or all(block["type"] != "input" for block in view["blocks"]), "an input needs submit")


def walk(node):
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from walk(child)


def live_markup(message):
    """What Slack would turn into a notification, or into a link that does not show its address."""
    texts = [(message.get("text", ""), False)]
    texts += [(n["text"], n.get("verbatim")) for n in walk(message.get("blocks")) if n.get("type") == "mrkdwn"]
    found = [item for text, _ in texts for item in re.findall(r"<(?!!date\^|https?://[^|<>]*>)[^<>]*>", text)]
    loose = [text for text, verbatim in texts if not verbatim]
    return found + [item for text in loose for item in re.findall(r"@(?:here|channel|everyone)\b", text)]


def shown(message):
    """The text that a person reads in a message or a view."""
    texts = [node["text"] for node in walk(message.get("blocks")) if node.get("type") in ("plain_text", "mrkdwn")]
    entities = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
    return re.sub("&(?:amp|lt|gt);", lambda match: entities[match[0]], "\n".join(texts) or message.get("text", ""))


def as_drawn(message):
    """Like `shown`, less the characters that Slack takes as formatting."""

    def drawn(match):
        block, span, link, _, styled = match.groups()
        return block or link or re.sub(r"<(http[^>]*)>", r"\1", span or styled or "")

    marks = r"```\n([\s\S]*?)\n```|`([^`\n]+)`|<(http[^>]*)>|(?<!\w)([*_~])([^\n]+?)\4(?!\w)|:\w+:|^&gt;"
    nodes = [node for node in walk(message["blocks"]) if node.get("type") in ("plain_text", "mrkdwn")]
    texts = [n["text"] if n["type"] == "plain_text" else re.sub(marks, drawn, n["text"], flags=re.M) for n in nodes]
    return shown({"text": "\n".join(texts)})


def controls(message):
    """(block, element) for everything that can be pressed."""
    for block in message.get("blocks") or []:
        for element in [*block.get("elements", []), *filter(None, [block.get("accessory")])]:
            if "action_id" in element:
                yield block, element


def labels(message):
    return [element["text"]["text"] for _, element in controls(message) if element["type"] == "button"]
