"""Answers the host's requests."""

import builtins
import functools
import io
import os
import random
import signal
import sys
import tempfile
import time
import weakref
from contextlib import suppress
from types import ModuleType
from typing import IO, Any

from . import channel, host, loop, script, stop, values

_RESERVE_SIZE = 2 << 20
_REHEARSAL = b"""
import json
rows = [{"n": n, "half": n / 2} for n in range(3)]
total = sum(row["half"] for row in rows)
print(end="")
json.dumps({"total": total, "text": f"{max(1.5, total):.2f}"})
"""

_main = ModuleType("__main__")
_open_files: weakref.WeakSet[IO[Any]] = weakref.WeakSet()
# Given up when memory runs out, so that there is room to say so and to run `del`.
_reserve = [bytes(_RESERVE_SIZE)]


def install() -> None:
    """Readies the interpreter for scripts."""
    sys.modules["__main__"] = _main
    sys.set_int_max_str_digits(0)  # The time limit does this job.
    signal.signal(signal.SIGINT, stop.on_interrupt)
    loop.install()
    for stream in sys.stdout, sys.stderr:
        assert isinstance(stream, io.TextIOWrapper)
        # Whole lines get out even if the interpreter dies.
        stream.reconfigure(line_buffering=True, errors="backslashreplace")
    vars(time)["sleep"] = loop.sleep
    vars(io)["open"] = opener = staticmethod(_open)  # Like a builtin, it does not bind.
    vars(builtins).update(open=opener, HostError=host.HostError)


@functools.wraps(io.open)
def _open(*args: Any, _real: Any = io.open, **kwargs: Any) -> Any:
    file = _real(*args, **kwargs)
    if file.writable():
        _open_files.add(file)
    return file


def step() -> None:
    """Answers one request."""
    kind, _, body = channel.receive()
    report = b""
    if kind == channel.RUN:
        report = _run(body, vars(_main))
    elif kind == channel.SETUP:
        _set_up(values.decode(body))
    elif kind == channel.SEED:
        _seed()
    elif kind == channel.REHEARSE:
        rehearse()
    channel.send(channel.DONE, 0, report)


def rehearse() -> None:
    """Goes through a typical session and leaves no trace of it."""
    _seed()
    _run(b"<rehearsal>\n1000\n1000\n1\n" + _REHEARSAL, {})


def _seed() -> None:
    random.seed(int.from_bytes(os.urandom(32)))
    vars(tempfile)["_name_sequence"] = None  # It has a generator of its own.


def _set_up(setup: dict[str, Any]) -> None:
    os.environ.update(setup.get("env", ()))
    for name in setup.get("functions", ()):
        vars(_main)[name] = host.function(name)
    for name in setup.get("async_functions", ()):
        vars(_main)[name] = host.async_function(name)


def _run(request: bytes, namespace: dict[str, Any]) -> bytes:
    raw_name, text_limit, message_limit, call_limit, source = request.split(b"\n", 4)
    host.message_limit, loop.call_limit = int(message_limit), int(call_limit)
    name = raw_name.decode("utf-8", "replace")
    if name != "<prelude>":
        script.own_files.add(name)
    if not name.startswith("<"):
        namespace["__file__"] = name
    try:
        try:
            stop.running = True
            return _attempt(name, source, namespace, int(text_limit))
        finally:
            stop.running = False
    except BaseException as error:  # Stopped, or the report itself failed.
        _make_room(error)
        loop.finish()
        return script.report_error(error, int(text_limit))
    finally:
        _flush()
        stop.reset()


def _attempt(name: str, source: bytes, namespace: dict[str, Any], text_limit: int) -> bytes:
    """Does all that can run the script's code, its __repr__ and __str__ included."""
    try:
        value = script.execute(name, source, namespace)
        report = script.report_value(value, text_limit, host.message_limit)
        if not _reserve:
            with suppress(MemoryError):
                bytes(2 * _RESERVE_SIZE)  # Only if it leaves some room.
                _reserve.append(bytes(_RESERVE_SIZE))
    except BaseException as error:
        _make_room(error)
        report = script.report_error(error, text_limit)
    loop.finish()
    return report


def _make_room(error: BaseException) -> None:
    if isinstance(error, MemoryError):
        _reserve.clear()


def _flush() -> None:
    """Writes out what is buffered, as Python would on exit."""
    for file in sys.__stdout__, sys.__stderr__, *(_open_files if _open_files else ()):
        try:
            if file:
                file.flush()
        except ValueError:  # It is closed.
            _open_files.discard(file)  # type: ignore[arg-type]
        except OSError as error:
            with suppress(OSError, ValueError):
                print(f"{error} while flushing {file!r}", file=sys.__stderr__)
