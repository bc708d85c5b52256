"""What a script sees of Go. This is convenience only: every rule is enforced by the host."""

import asyncio
import sys
from base64 import b64encode
from collections.abc import Callable, Iterable
from types import GenericAlias, NoneType, UnionType
from typing import Any, Self

from agentica import host, values

HANDLE = "$object"
_main = vars(sys.modules["__main__"])


class ToolError(Exception):
    """A call gave no value."""

    __module__ = "builtins"


class InvalidArguments(ToolError, TypeError, ValueError):
    """The arguments, or the answer, have faults. data lists them."""

    __module__ = "builtins"


class NotAllowed(ToolError):
    """A policy or a person refused the call."""

    __module__ = "builtins"


def _key_or_method(name: str) -> property:
    """Lets r.items be the key "items" while r.items() stays dict's method."""
    method = getattr(dict, name)

    def get(record: "Record") -> Any:
        bound = method.__get__(record)
        value = record.get(name)
        if type(value) in (list, str, int, float, Record):
            both = type(type(value).__name__, (type(value),), {"__call__": staticmethod(bound)})
            value = record[name] = both(value)
        return value if callable(value) else bound

    return property(get)


class Record(dict[str, Any]):
    """A JSON object, whose keys are attributes too."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            if name.endswith("_") and name[:-1] in self:  # As in r.from_.
                return self[name[:-1]]
            raise AttributeError(f"no key {name!r} among {list(self)[:40]}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


for _name in "items", "keys", "values":
    setattr(Record, _name, _key_or_method(_name))


class Object:
    """A Go object. Its members are asked for when first used."""

    _handle: str

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return _client.function(cls.__name__)(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        members = _members_of(self)
        if name not in members:
            members = _members_of(self, again=True)
        if name not in members:
            raise AttributeError(f"{type(self).__name__} has no {name!r}; it has {', '.join(members)}")
        member, is_attribute = members[name]
        function = _function(f"{self._handle}.{member}")
        if is_attribute:
            return function()
        vars(self)[name] = function
        return function

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise TypeError(f"a {type(self).__name__} is not a sequence")
        return getattr(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"{type(self).__name__}.{name} cannot be set: call a method")

    def __dir__(self) -> Iterable[str]:
        return list(_members_of(self, again=True))

    def __repr__(self) -> str:
        return f"<{self._handle.partition('-')[0]}>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _memo: Any) -> Self:
        return self


class Iterator(Object):
    """A Go iterator, which works out each value when it is asked for."""

    _done = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not self._done and (step := self.next()):
            return step[0]
        vars(self)["_done"] = True
        raise StopIteration


_classes: dict[str, type[Object]] = {"Iterator": Iterator}
_objects: dict[str, Object] = {}
_members: dict[type, dict[str, tuple[str, bool]]] = {}


def _class(name: str) -> type[Object]:
    if name not in _classes:
        _classes[name] = type(name, (Object,), {})
    return _classes[name]


def _members_of(obj: Object, again: bool = False) -> dict[str, tuple[str, bool]]:
    if again or type(obj) not in _members:
        _members[type(obj)] = host.function("$members")(obj._handle)
    return _members[type(obj)]


def _from_json(members: dict[str, Any]) -> Any:
    if HANDLE not in members or len(members) > 1 or not isinstance(handle := members[HANDLE], str):
        return Record(members)
    if handle not in _objects:
        _objects[handle] = object.__new__(_class(handle.partition("#")[0]))
        vars(_objects[handle])["_handle"] = handle
    return _objects[handle]


def _to_json(value: Any) -> Any:
    if isinstance(value, Object):
        return {HANDLE: value._handle}
    if isinstance(value, bytes | bytearray | memoryview):
        return b64encode(value).decode()
    if isinstance(value, type | GenericAlias | UnionType):
        return _schema(value)
    return values.plain(value)


_JSON_TYPES: dict[Any, str] = {str: "string", int: "integer", float: "number", bool: "boolean"}
_JSON_TYPES |= {NoneType: "null", list: "array", dict: "object"}


def _schema(kind: Any) -> dict[str, Any]:
    """Returns the JSON Schema of a type such as list[str], which is how one is asked of a sub-agent."""
    if isinstance(kind, UnionType):
        return {"anyOf": [_schema(part) for part in kind.__args__]}
    if isinstance(kind, GenericAlias):
        origin: Any = kind.__origin__
        return _schema(origin) | {
            "items" if origin is list else "additionalProperties": _schema(kind.__args__[-1])
        }
    if kind is Any or kind is Record:
        return {}
    if issubclass(kind, Object):
        return {"type": "object", "required": [HANDLE], "x-class": kind.__name__}
    if kind not in _JSON_TYPES:
        raise TypeError(f"the type {kind.__name__} cannot be passed to the host")
    return {"type": _JSON_TYPES[kind]}


_client = host.Client(_to_json, _from_json)


def _function(name: str) -> Callable[..., Any]:
    function = _client.function(name)
    vars(function)["aio"] = _client.async_function(name)
    return function


def search_tools(query: str) -> None:
    """Prints the functions that best match a few words."""
    print(host.function("$search")(query))


def help(subject: Any = "", whole: bool = False) -> None:
    """Prints the stub of a function, object, method or class, or Python's own description."""
    name = subject._handle if isinstance(subject, Object) else getattr(subject, "__name__", subject)
    text = host.function("$help")(name, whole) if isinstance(name, str) else ""
    if not text and isinstance(subject, str):
        text = f"Nothing is named {subject!r}. Try search_tools."
    print(text or getattr(subject, "__doc__", None) or repr(subject))


def final_answer(value: Any) -> None:
    """Hands back the answer, and ends the script."""
    _client.function("$answer")(value)


def give_up(reason: str) -> None:
    """Says that the task cannot be done, and ends the script."""
    host.function("$give_up")(str(reason))


def define() -> None:
    """Defines what the host has for the next script."""
    new = _client.function("$define")()
    for name in new["records"]:
        _main.setdefault(name, Record)
    for name, class_name in new["classes"]:
        _main.setdefault(name, _class(class_name))
    for name in new["functions"]:
        _main[name] = _function(name)
    for name in new["variables"]:
        _main[name] = _client.function("$variable")(name)


_errors: list[type[Exception]] = [ToolError, InvalidArguments, NotAllowed]
host.exceptions.update({error.__name__: error for error in _errors})
_given: list[Any] = [*_errors, asyncio, search_tools, help, final_answer, give_up]
_main.update({each.__name__: each for each in _given})
