"""Python values as the protocol's JSON, and back."""

import dataclasses
import datetime
import decimal
import enum
import json
import os
import uuid
from _json import encode_basestring, make_encoder
from binascii import a2b_base64, b2a_base64
from collections import deque
from collections.abc import Callable, Mapping, Set, ValuesView
from contextlib import suppress
from typing import Any

BYTES_TAG = '{"$bytes":'

Default = Callable[[Any], Any]
ObjectHook = Callable[[dict[str, Any]], Any]


def plain(value: Any) -> Any:
    """Returns a value that JSON has no type for as one that it has."""
    if isinstance(value, bytes | bytearray | memoryview):
        return {"$bytes": b2a_base64(value, newline=False).decode()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, decimal.Decimal | uuid.UUID | os.PathLike):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set | ValuesView | deque | range):
        return list(value)
    if hasattr(type(value), "tolist"):  # numpy's numbers and arrays, and pandas' series
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be passed to the host: use lists, dicts and scalars")


def encoder(default: Default = plain) -> Callable[[Any, int], Any]:
    """Returns a function of (value, 0) to a sequence of one str.

    It is json's own encoder. json.dumps builds one for every value, which takes
    longer than the rest of a host call.
    """
    no_markers: Any = None  # A cycle ends in RecursionError.
    return make_encoder(no_markers, default, encode_basestring, None, ":", ",", False, False, False)


class Decoder:
    def __init__(self, object_hook: ObjectHook | None = None) -> None:
        def hook_with_bytes(members: dict[str, Any]) -> Any:
            if len(members) == 1 and isinstance(text := members.get("$bytes"), str):
                with suppress(ValueError):
                    return a2b_base64(text, strict_mode=True)
            return object_hook(members) if object_hook else members

        # Functions of (text, 0) to (value, end). scan is for text without BYTES_TAG.
        self.scan = vars(json.JSONDecoder(object_hook=object_hook))["scan_once"]
        self._scan_with_bytes = vars(json.JSONDecoder(object_hook=hook_with_bytes))["scan_once"]

    def decode(self, body: bytes) -> Any:
        text = body.decode()
        return (self._scan_with_bytes if BYTES_TAG in text else self.scan)(text, 0)[0]


def escape_surrogates(text: str) -> bytes:
    """Encodes JSON. Python's escape for a lone surrogate is JSON's too."""
    return text.encode("utf-8", "backslashreplace")


_encode = encoder()
decode = Decoder().decode


def encode(value: Any) -> bytes:
    return escape_surrogates(_encode(value, 0)[0])
