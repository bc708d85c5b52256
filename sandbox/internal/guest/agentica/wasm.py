"""Boots the interpreter in WebAssembly, up to the moment of its snapshot."""

import gc
import importlib
import os
import signal
import sys
import zoneinfo
from array import array
from types import CodeType, FrameType
from typing import Any, NoReturn

from . import channel, refusals, script, server

# Compiling a module takes a session tens of milliseconds. These cost it nothing.
_PRELOADED = """
    _pylong _strptime _suggestions argparse array base64 bisect calendar cmath collections
    concurrent.futures contextlib copy csv dataclasses datetime decimal difflib encodings.ascii
    encodings.cp1252 encodings.idna encodings.latin_1 encodings.unicode_escape encodings.utf_16
    encodings.utf_8_sig enum fnmatch fractions functools glob graphlib gzip hashlib heapq hmac html
    html.parser itertools json logging math operator pathlib pickle pprint queue random re secrets
    shutil sqlite3 statistics string struct tempfile textwrap typing unicodedata urllib.parse uuid
    xml.etree.ElementTree zipfile zlib
"""

# Enough for the interpreter to have specialised the code that every session runs.
_REHEARSALS = 70

# These call JavaScript, which would trap.
_BLOCKED = {"ctypes", "_ctypes", "pyodide", "_pyodide", "_pyodide_core"}


class _Blocker:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name in _BLOCKED:
            raise ModuleNotFoundError(
                f"{name} is not available: the sandbox runs only Python code", name=name
            )


def _unknown_zone(key: str) -> NoReturn:
    raise zoneinfo.ZoneInfoNotFoundError(f"No time zone found with key {key}")


def _explain_what_is_missing() -> None:
    refusals.install()
    sys.meta_path.insert(0, _Blocker)
    no_signals = refusals.refusal(OSError, "the sandbox has no signals: raise an exception")
    no_zone_list = refusals.refusal(
        NotImplementedError, "the sandbox cannot list time zones: ask ZoneInfo for one"
    )
    replacements: list[tuple[Any, str, Any]] = [
        (os, "kill", no_signals),
        (signal, "raise_signal", no_signals),
        (zoneinfo, "available_timezones", no_zone_list),
        (sys.modules["zoneinfo._common"], "load_tzdata", _unknown_zone),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


def _everything() -> array[int]:
    """Returns the address of every object that there is."""
    found: dict[int, object] = {}
    todo: list[Any] = gc.get_objects()
    while todo:
        if id(item := todo.pop()) not in found and not isinstance(item, FrameType):
            found[id(item)] = item
            todo += gc.get_referents(item)
            if isinstance(item, CodeType):
                todo += item.co_consts + item.co_names + item.co_varnames + (item.co_name, item.co_qualname)
                todo.append(item.co_consts)
            elif isinstance(item, dict):
                todo += item
    return array("I", found)


def boot() -> None:
    """Tells the host the addresses of the function that answers a request, and of all objects."""
    for name in _PRELOADED.split():
        importlib.import_module(name)
    _explain_what_is_missing()
    zoneinfo.reset_tzpath(["/zoneinfo"])
    sys.path[:] = ["/stdlib", script.workspace.rstrip("/")]
    for name in [name for name in os.environ if name.startswith("PYTHON")]:
        del os.environ[name]
    server.install()
    script.execute("<rehearsal>", b"pass", {})  # Makes the classes of syntax trees.
    for _ in range(_REHEARSALS):
        server.rehearse()
    gc.collect()
    channel.send(channel.DONE, id(server.step), _everything().tobytes())
