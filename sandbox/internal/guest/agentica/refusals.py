"""Errors that tell a script what to do instead. They explain the sandbox's walls, and are not the walls."""

import os
import socket
import subprocess
import threading
from collections.abc import Callable
from typing import Any, NoReturn


def refusal(cls: type[Exception], message: str) -> Callable[..., NoReturn]:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise cls(message)

    return refuse


def install() -> None:
    """Explains what no tier has."""
    no_network = refusal(OSError, "the sandbox has no network: use the functions that you were given")
    no_threads = refusal(RuntimeError, "the sandbox has no threads: use a loop, or asyncio.gather")
    no_processes = refusal(OSError, "the sandbox cannot start processes: do the work in Python")
    replacements: list[tuple[Any, str, Any]] = [
        (socket.socket, "__init__", no_network),
        (socket, "getaddrinfo", no_network),
        (socket, "gethostbyname", no_network),
        (threading, "_start_joinable_thread", no_threads),
        (subprocess.Popen, "__init__", no_processes),
        (os, "system", no_processes),
        (os, "fork", no_processes),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
