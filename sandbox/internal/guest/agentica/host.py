"""Calls from Python to the host's functions."""

import builtins
from collections.abc import Callable, Coroutine
from os import read, write
from typing import Any

from . import channel, loop, stop, values
from .channel import CALL, CALL_HEADERS, RAISE, RETURN, RETURN_HEADERS, SMALL
from .values import BYTES_TAG


class HostError(Exception):
    """A host function failed."""

    __module__ = "builtins"  # Scripts have it without an import.
    data: Any = None


exceptions: dict[str, type[Exception]] = {}
"""The class to raise for each type that the host names, beyond Python's own."""

message_limit = 0


class Client:
    """Makes Python functions of host functions.

    default and object_hook are as in json: they turn other values into JSON's,
    and JSON objects into other values.
    """

    def __init__(
        self, default: values.Default = values.plain, object_hook: values.ObjectHook | None = None
    ) -> None:
        self._encode = values.encoder(default)
        self._decoder = values.Decoder(object_hook)

    def function(self, name: str) -> Callable[..., Any]:
        """Returns a function that calls the host and waits."""
        encode, scan, descriptor = self._encode, self._decoder.scan, channel.descriptor
        only_named = f"{name}\n[]\n"

        # This is self._outcome(*channel.exchange(...)), spelled out for small frames.
        # Every bytecode here is half a percent of a call.
        def call(*args: Any, **kwargs: Any) -> Any:
            if args:
                text = f"{name}\n{encode(args, 0)[0]}\n{encode(kwargs, 0)[0] if kwargs else '{}'}"
            else:
                text = only_named + encode(kwargs, 0)[0]
            try:
                data = CALL_HEADERS[len(data := text.encode())] + data
            except IndexError, UnicodeEncodeError:
                data = b""
            if not data:
                return self._outcome(*channel.exchange(CALL, 0, _request(text)))
            write(descriptor, data)
            data = read(descriptor, SMALL)
            body = data.removeprefix(RETURN_HEADERS[len(data)])
            if body is not data and BYTES_TAG not in (text := body.decode()):
                return scan(text, 0)[0]
            return self._outcome(*channel.receive(data))

        call.__name__ = call.__qualname__ = name
        return call

    def async_function(self, name: str) -> Callable[..., Coroutine[Any, Any, Any]]:
        """Returns a coroutine function whose calls run on the host side by side."""

        async def call(*args: Any, **kwargs: Any) -> Any:
            text = f"{name}\n{self._encode(args, 0)[0]}\n{self._encode(kwargs, 0)[0]}"
            return self._outcome(*await loop.call(_request(text)))

        call.__name__ = call.__qualname__ = name
        return call

    def _outcome(self, kind: int, _ident: int, body: bytes) -> Any:
        if kind == RETURN:
            return self._decoder.decode(body)
        if kind != RAISE:
            stop.halt()
        fields = self._decoder.decode(body)
        name = fields["type"]
        cls = exceptions.get(name) or getattr(builtins, name, None)
        if not (isinstance(cls, type) and issubclass(cls, Exception)):
            cls = exceptions[name] = type(name, (HostError,), {"__module__": "builtins"})
        error = cls(fields["message"])
        vars(error)["data"] = fields.get("data")
        raise error


def _request(text: str) -> bytes:
    body = values.escape_surrogates(text)
    if len(body) > message_limit:
        raise ValueError(f"{len(body)} bytes of arguments are over the limit of {message_limit}")
    return body


_client = Client()
function = _client.function
async_function = _client.async_function
