"""Runs a session in native CPython: a relay, and an interpreter that it forks and confines.

The relay has the host on stdin and stdout. It is the first process of its namespace, so the
interpreter cannot signal it, and everything ends when it does.
"""

import json
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import Any, NoReturn

from . import channel, confine, refusals, script, server
from .channel import CALL, DONE, HEADER, RETURN, STDERR, STDOUT
from .workspace import Workspace

INTERRUPT, END, _FILE, READ_FILE, WRITE_FILE, ARTIFACT = range(66, 72)
_PIECE = 1 << 16
_CHECK_EVERY = 0.1
_OVERFULL = "the script's files are over the limit"


def main() -> NoReturn:
    if os.getpid() != 1:
        sys.exit("the interpreter has no process namespace of its own")
    settings = json.loads(sys.argv.pop())
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    confine.shield()
    ours, theirs = (end.detach() for end in socket.socketpair())
    stdout, stderr = os.pipe(), os.pipe()
    if child := os.fork():
        for descriptor in theirs, stdout[1], stderr[1]:
            os.close(descriptor)
        _Relay(child, ours, {stdout[0]: STDOUT, stderr[0]: STDERR}, settings).serve()
    for number, descriptor in enumerate([os.open(os.devnull, os.O_RDONLY), stdout[1], stderr[1], theirs]):
        os.dup2(descriptor, number)
    os.closerange(channel.descriptor + 1, 64)
    _interpret(settings)


def _interpret(settings: dict[str, Any]) -> NoReturn:
    confine.confine(settings["memory"], settings["file_bytes"])
    os.chdir(script.workspace)
    os.environ.clear()
    # Libraries would start a thread for each processor.
    os.environ.update(HOME=os.getcwd(), OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    sys.path += [*settings["packages"], os.getcwd()]
    refusals.install()
    server.install()
    while True:
        server.step()


def _send(kind: int, body: bytes = b"", ident: int = 0) -> None:
    sys.stdout.buffer.write(HEADER.pack(len(body), kind, ident))
    sys.stdout.buffer.write(body)


def _take_frame(buffer: bytearray) -> tuple[int, int, bytes] | None:
    if len(buffer) < HEADER.size:
        return None
    size, kind, ident = HEADER.unpack_from(buffer)
    if len(buffer) < (end := HEADER.size + size):
        return None
    body = bytes(buffer[HEADER.size : end])
    del buffer[:end]
    return kind, ident, body


class _Relay:
    """Never waits for the interpreter, so that it always notices when the host has gone."""

    def __init__(self, child: int, link: int, outputs: dict[int, int], settings: dict[str, Any]) -> None:
        self._child, self._link, self._outputs = child, link, outputs
        self._frame_limit = settings["frame"] + HEADER.size + _PIECE
        self._workspace = Workspace(settings["writable"], settings["file_bytes"], settings["files"])
        self._from_host, self._from_child, self._to_child = bytearray(), bytearray(), bytearray()
        self._request: int | None = None
        self._next_check = 0.0
        for descriptor in link, *outputs:
            os.set_blocking(descriptor, False)

    def serve(self) -> NoReturn:
        while True:
            sys.stdout.buffer.flush()
            if self._request is None:
                self._hear_host()
                continue
            if self._to_child:
                with suppress(BlockingIOError, ConnectionError):
                    del self._to_child[: os.write(self._link, self._to_child)]
            unsent = [self._link] if self._to_child else []
            ready, _, _ = select.select([0, self._link, *self._outputs], unsent, [], _CHECK_EVERY)
            if 0 in ready:
                self._hear_host()
            self._pass_output([descriptor for descriptor in ready if descriptor in self._outputs])
            if self._link in ready:
                self._hear_child()
            if (now := time.monotonic()) > self._next_check:
                if self._workspace.overfull():
                    self._fail(_OVERFULL)
                # A large folder is walked less often.
                self._next_check = now + _CHECK_EVERY + 5 * (time.monotonic() - now)

    def _hear_host(self) -> None:
        if not (piece := os.read(0, _PIECE)):
            os._exit(0)
        self._from_host += piece
        while frame := _take_frame(self._from_host):
            kind, ident, body = frame
            if kind in (READ_FILE, WRITE_FILE):
                self._use_file(kind, body)
            elif kind == INTERRUPT:
                if ident == self._request:
                    os.kill(self._child, signal.SIGINT)
            else:
                self._to_child += HEADER.pack(len(body), kind, ident) + body
                if kind < RETURN:
                    self._request = ident
                    self._workspace.mark()
                    os.kill(self._child, signal.SIGCONT)

    def _use_file(self, kind: int, body: bytes) -> None:
        name, _, data = body.partition(b"\0")
        try:
            if kind == READ_FILE:
                data = self._workspace.read(name)
            else:
                self._workspace.write(name, data)
                data = b""
        except OSError as error:
            _send(kind, (error.strerror or str(error)).encode(), error.errno or 0xFFFF)
        else:
            _send(kind, data)

    def _pass_output(self, descriptors: list[int]) -> None:
        for descriptor in descriptors:
            with suppress(BlockingIOError):
                if data := os.read(descriptor, _PIECE):
                    _send(self._outputs[descriptor], data)
                else:
                    del self._outputs[descriptor]

    def _hear_child(self) -> None:
        piece = b""
        with suppress(ConnectionError):
            piece = os.read(self._link, _PIECE)
        if not piece:
            self._fail("the interpreter crashed")
        self._from_child += piece
        if len(self._from_child) > self._frame_limit:
            self._fail("the interpreter broke the protocol: a frame is over the limit")
        while frame := _take_frame(self._from_child):
            kind, ident, body = frame
            if not CALL <= kind <= DONE:
                self._fail(f"the interpreter broke the protocol: a frame of kind {kind}")
            _send(kind, body, ident)
            if kind == DONE:
                os.kill(self._child, signal.SIGSTOP)  # Nothing runs between runs.
                if self._workspace.overfull():
                    self._fail(_OVERFULL)
                self._end(b"")
                return

    def _end(self, failure: bytes) -> None:
        self._pass_output(list(self._outputs))
        if not failure.startswith(_OVERFULL.encode()):
            for artifact in self._workspace.artifacts():
                _send(ARTIFACT, artifact)
        _send(END, failure)
        self._request = None

    def _fail(self, reason: str) -> NoReturn:
        os.kill(self._child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1])
        if status != -signal.SIGKILL:
            reason += f": {signal.strsignal(-status)}" if status < 0 else f": exit status {status}"
        self._end(reason.encode())
        sys.stdout.buffer.flush()
        os._exit(0)
