"""A call of a Python function, as an action to approve."""

import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any

from askbridge_client.errors import Denied
from askbridge_client.values import Approval, ApprovalTerms, Call, Json


class BoundCall:
    """A function with its arguments by name, defaults included. One that JSON cannot hold is shown by its `repr`."""

    def __init__(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> None:
        self._function, self._bound = function, inspect.signature(function).bind(*args, **kwargs)
        self._bound.apply_defaults()
        self._owner = next((name for name in list(self._bound.arguments)[:1] if name in ("self", "cls")), None)
        self._shown = self._as_json()

    def as_call(self, name: str | None, terms: ApprovalTerms) -> Call:
        # An edit of a `repr` could not be turned back into its object.
        is_json = all(_is_json(self._bound.arguments[each]) for each in self._shown)
        terms = terms | {"editable": is_json and terms.get("editable", True)}
        if self._owner:
            terms["reason"] = (
                f"{terms.get('reason', '')} It is called on {self._bound.arguments[self._owner]!r:.200}.".strip()
            )
        return Call(name or self._name(is_granted="session" in terms), self._shown, terms=terms)

    def denial(self, approval: Approval) -> Denied | None:
        """Say why the call cannot be made, if it cannot."""
        if approval.input is None:
            return Denied("denied", approval.message or "")
        if self._as_json() != self._shown:
            return Denied("changed", "The arguments changed while the approval was awaited, so the call was not made.")
        for name in approval.edited:
            after = approval.input[name]
            if self._bound.signature.parameters[name].annotation in (int, "int") and type(after) is not int:
                return Denied("bad_edit", f"`{name}` was edited to {after!r}, and must be a whole number. Nothing ran.")
        return None

    def make(self, approval: Approval) -> Any:
        """Call the function as it was approved."""
        assert approval.input is not None
        for name in approval.edited:
            before, after = self._bound.arguments[name], approval.input[name]
            self._bound.arguments[name] = tuple(after) if isinstance(before, tuple) else after
        return self._function(*self._bound.args, **self._bound.kwargs)

    def _name(self, is_granted: bool) -> str:
        """A grant goes by the name, so then it must tell this function from any other."""
        if not hasattr(self._function, "__qualname__"):
            return repr(self._function)
        whole = f"{self._function.__module__}.{self._function.__qualname__}".replace(".<locals>", "")
        return whole.removeprefix("__main__.") if is_granted else self._function.__name__

    def _as_json(self) -> Json:
        given = {name: value for name, value in self._bound.arguments.items() if name != self._owner}
        return {
            name: json.loads(json.dumps(value)) if _is_json(value) else repr(value) for name, value in given.items()
        }


def _is_json(value: Any) -> bool:
    """Say whether JSON gives a value back as it was. An enum or a named tuple would lose its type."""
    if type(value) in (list, tuple):
        return all(map(_is_json, value))
    if type(value) is dict:
        return all(type(key) is str and _is_json(item) for key, item in value.items())
    return value is None or type(value) in (str, int, bool) or (type(value) is float and abs(value) < float("inf"))
