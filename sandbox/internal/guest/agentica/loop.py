"""An asyncio loop that waits for the host, where the usual one waits for sockets."""

import asyncio
import itertools
import operator
from collections import deque
from contextlib import suppress
from typing import Any

from . import channel, stop

_Answer = asyncio.Future[tuple[int, int, bytes]]

call_limit = 0
_ids = itertools.count(1)
_started: dict[int, _Answer] = {}
_queued: deque[tuple[int, bytes, _Answer]] = deque()


async def call(request: bytes) -> tuple[int, int, bytes]:
    """Starts a host call, once there is room, and returns the frame that answers it."""
    ident, answer = next(_ids) % (1 << 32), asyncio.get_running_loop().create_future()
    _queued.append((ident, request, answer))
    _start_queued()
    try:
        return await answer  # type: ignore[no-any-return]
    finally:
        if _started.get(ident) is answer:
            channel.send(channel.CANCEL, ident)


def _start_queued() -> None:
    while _queued and len(_started) < call_limit:
        ident, request, answer = _queued.popleft()
        if not answer.done():
            _started[ident] = answer
            channel.send(channel.START, ident, request)


def sleep(seconds: float, /) -> None:
    """Replaces time.sleep, which would spin and could not be stopped at once."""
    if not isinstance(seconds, float):
        seconds = operator.index(seconds)
    if not seconds >= 0:
        raise ValueError("sleep length must be non-negative")
    if channel.exchange(channel.SLEEP, 0, b"%f" % seconds)[0] == channel.STOP:
        stop.halt()


class _Selector:
    def select(self, timeout: float | None) -> None:
        if not _started:
            if timeout is None:
                raise RuntimeError("deadlock: every task is waiting, and nothing can wake one")
            if timeout == 0:
                return
        kind, ident, body = channel.exchange(channel.WAIT, 0, b"" if timeout is None else b"%f" % timeout)
        if kind == channel.STOP:
            _forget_calls()
            stop.halt()
        if kind != channel.WAKE:
            if not (answer := _started.pop(ident)).done():
                answer.set_result((kind, ident, body))
            _start_queued()


class Loop(asyncio.BaseEventLoop):
    _selector = _Selector()
    _ready: deque[asyncio.Handle]
    _scheduled: list[asyncio.TimerHandle]

    def _process_events(self, events: None) -> None:
        pass

    def _write_to_self(self) -> None:
        pass

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        if not isinstance(context.get("exception"), stop.Stop):
            super().call_exception_handler(context)

    def settle(self) -> None:
        """Ends every task, so that none wakes up in a later run."""
        while tasks := asyncio.all_tasks(self):
            for task in tasks:
                task.cancel()
            # With no callback ready, a task has lost its wake-up to an interrupt.
            if not self._ready:
                break
            self.stop()  # After one round.
            with suppress(stop.Stop):
                self.run_forever()
        self._ready.clear()
        self._scheduled.clear()

    def close(self) -> None:
        if stop.stopping and not self.is_closed():
            self.settle()
        super().close()


_main = Loop()
_used = False


def run(coroutine: Any) -> Any:
    """Runs a script's top-level awaits. One loop serves the session, so its locks and queues last."""
    global _main, _used
    if _main.is_closed():
        _main = Loop()
    _used = True
    return _main.run_until_complete(coroutine)


def finish() -> None:
    """Ends what a run left going."""
    global _used
    if _used:
        _main.settle()
        _used = False
    _forget_calls()


def _forget_calls() -> None:
    _started.clear()
    _queued.clear()


def install() -> None:
    events: Any = asyncio.events

    class Policy(events._BaseDefaultEventLoopPolicy):  # type: ignore[misc]
        _loop_factory = Loop

    events._set_event_loop_policy(Policy())
    asyncio.set_event_loop(_main)
