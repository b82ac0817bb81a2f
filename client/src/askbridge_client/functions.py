"""A call of a Python function, as an action to approve."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any

from askbridge_client import objects
from askbridge_client.errors import Denied
from askbridge_client.values import Approval, ApprovalTerms, Call, Json


class BoundCall:
    """A function with its arguments by name, defaults included. One that JSON cannot hold is shown by its `repr`."""

    def __init__(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> None:
        self._function, self._bound = function, inspect.signature(function).bind(*args, **kwargs)
        self._bound.apply_defaults()
        first = list(self._bound.arguments.items())[:1]
        self._owner = next((name for name, value in first if _is_owner(function, name, value)), None)
        self._shown, self._acts_on = self._as_json(), self._objects()

    def as_call(self, name: str | None, terms: ApprovalTerms) -> Call:
        given = [self._bound.arguments[each] for each in self._shown]
        # An edit of a `repr` could not be turned back into its object.
        terms = terms | {"editable": all(map(_is_json, given)) and terms.get("editable", True)}
        name = name or self._name(is_granted="session" in terms)
        if receiver := self._receiver(terms.get("receiver"), name):
            terms["receiver"] = receiver
        hidden = [each for each in self._shown if not objects.is_shown_whole(self._bound.arguments[each])]
        if hidden:  # such an object may change and keep its `repr`, so no grant could be exact
            terms.pop("session", None)
        tagged = {each: f"{self._shown[each]} #{objects.tag(self._bound.arguments[each])}" for each in hidden}
        return Call(name, self._shown | tagged, terms=terms)

    def denial(self, approval: Approval) -> Denied | None:
        """Say why the call cannot be made, if it cannot."""
        if approval.interrupted:
            return Denied("comment", approval.message or "")
        if approval.input is None:
            return Denied("denied", approval.message or "")
        if self._as_json() != self._shown:
            return Denied("changed", "The arguments changed while the approval was awaited, so the call was not made.")
        if self._objects() != self._acts_on:
            return Denied("changed", "Its object changed while the approval was awaited, so the call was not made.")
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
        function = _innermost(self._function)
        if not hasattr(function, "__qualname__"):
            return type(function).__name__
        return _whole_name(function) if is_granted else function.__name__

    def _receiver(self, label: str | None, name: str) -> str | None:
        """Name what the call acts on besides its arguments: an object, or what a closure or a partial holds."""
        function = self._function
        if self._owner:
            return objects.named(self._bound.arguments[self._owner], label)
        if inspect.ismethod(function):
            return objects.named(function.__self__, label)
        if isinstance(function, functools.partial):
            inner = function.func
            held = [inner.__self__] if inspect.ismethod(inner) else []
            return objects.named(
                function, label or ", ".join(map(objects.named, [*held, *function.args])) or "a partial"
            )
        if not inspect.isfunction(function):
            return objects.named(function, label)
        if "<" in function.__qualname__:  # each run of the function around it makes another
            return objects.named(function, label or _whole_name(function))
        whole = _whole_name(function)
        if label:
            return f"{label} ({whole})"
        return None if whole == name else whole.removesuffix(f".{name}")

    def _objects(self) -> list[str]:
        """Describe the objects that the call is made on, as the card does."""
        function = _innermost(self._function)
        held = [self._bound.arguments[self._owner]] if self._owner else [getattr(function, "__self__", function)]
        return list(map(objects.described, [*held, *getattr(self._function, "args", ())]))

    def _as_json(self) -> Json:
        given = {name: value for name, value in self._bound.arguments.items() if name != self._owner}
        return {
            name: json.loads(json.dumps(value)) if _is_json(value) else objects.as_argument(value)
            for name, value in given.items()
        }


def _is_owner(function: Callable[..., Any], name: str, value: object) -> bool:
    """Say whether a function's first argument is the object, or the class, whose method it is."""
    home = getattr(function, "__qualname__", "").rpartition(".")[0] if inspect.isfunction(function) else None
    classes = (value if isinstance(value, type) else type(value)).__mro__
    return name in ("self", "cls") or any(each.__qualname__ == home for each in classes)


def _innermost(function: Callable[..., Any]) -> Callable[..., Any]:
    return function.func if isinstance(function, functools.partial) else function


def _whole_name(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__qualname__}".replace(".<locals>", "").removeprefix("__main__.")


def _is_json(value: Any) -> bool:
    """Say whether JSON gives a value back as it was. An enum or a named tuple would lose its type."""
    if type(value) in (list, tuple):
        return all(map(_is_json, value))
    if type(value) is dict:
        return all(type(key) is str and _is_json(item) for key, item in value.items())
    return value is None or type(value) in (str, int, bool) or (type(value) is float and abs(value) < float("inf"))
