"""Ends a run so that the script cannot catch it, and keeps its variables.

Stop unwinds the stack like any exception. From then on every line of the script
raises it again, so no `except` or `finally` block gets to run. Library code
runs as usual and releases what it holds.
"""

import opcode
import os
import sys
from types import CodeType, FrameType
from typing import NoReturn


class Stop(KeyboardInterrupt):
    """The host has ended the run. Its base class gets it through asyncio."""


_TOOL = 4
_EVENTS = sys.monitoring.events.LINE, sys.monitoring.events.JUMP  # A loop on one line only jumps.
_LIBRARY = (os.path.dirname(opcode.__file__), os.path.dirname(__file__), "<frozen ", "<prelude>")

# An exception from nowhere would leave these half way through a frame or a step.
_FRAGILE = ("asyncio.", "agentica.channel", "agentica.host", "agentica.loop")

running = False
stopping = False
_raised = False


def halt() -> NoReturn:
    global _raised
    _watch_lines()
    _raised = True
    raise Stop


def _watch_lines() -> None:
    global stopping
    if not stopping:
        stopping = True
        sys.monitoring.set_events(_TOOL, sum(_EVENTS))


def reset() -> None:
    global stopping, _raised
    if stopping:
        stopping = _raised = False
        sys.monitoring.set_events(_TOOL, 0)


def on_interrupt(_signal: int, frame: FrameType | None) -> None:
    if not running or _raised:
        return
    _watch_lines()
    while frame and frame.f_code.co_filename.startswith(_LIBRARY):
        if frame.f_globals.get("__name__", "").startswith(_FRAGILE):
            return  # The script's next line, the next wait or the next interrupt will do it.
        frame = frame.f_back
    halt()


def _on_line(code: CodeType, *_where: int) -> object:
    if code.co_filename.startswith(_LIBRARY):
        return sys.monitoring.DISABLE
    # Leaving a `with` block closes files and frees locks, so it goes ahead.
    offset = sys._getframe(1).f_lasti
    if opcode.opmap["WITH_EXCEPT_START"] in code.co_code[offset : offset + 4 : 2]:
        return None
    halt()


sys.monitoring.use_tool_id(_TOOL, "agentica")
for _event in _EVENTS:
    sys.monitoring.register_callback(_TOOL, _event, _on_line)
