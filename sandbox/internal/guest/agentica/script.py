"""Runs one script and reports how it ended."""

import ast
import linecache
import traceback
from inspect import CO_COROUTINE
from types import CodeType
from typing import Any

from . import loop, stop, values

_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_MAX_FRAMES = 2000

own_files: set[str] = set()
"""The names of the scripts so far. Tracebacks show these and the workspace's files."""
workspace = "/workspace/"


def execute(name: str, source: bytes, namespace: dict[str, Any]) -> Any:
    """Runs source and returns the value of its last statement, if that is an expression."""
    lines = source.removeprefix(b"\xef\xbb\xbf").splitlines()
    # Without a time the entry is never checked against a file.
    linecache.cache[name] = (0, None, [line.decode("utf-8", "replace") + "\n" for line in lines], name)
    parts = _split_by_line(name, lines) or _split_by_syntax(name, source)
    if (parts[0].co_flags | parts[-1].co_flags) & CO_COROUTINE:
        return loop.run(_evaluate(parts, namespace))
    return [eval(code, namespace) for code in parts][-1]


async def _evaluate(parts: list[CodeType], namespace: dict[str, Any]) -> Any:
    for code in parts:
        value = eval(code, namespace)
        if code.co_flags & CO_COROUTINE:
            value = await value
    return value


def _split_by_syntax(name: str, source: bytes) -> list[CodeType]:
    """Compiles the statements, and apart from them a last one that is an expression."""
    tree: Any = compile(source, name, "exec", _FLAGS | ast.PyCF_ONLY_AST)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    statements = compile(tree, name, "exec", _FLAGS)
    return [statements, compile(ast.Expression(last.value), name, "eval", _FLAGS)] if last else [statements]


def _split_by_line(name: str, lines: list[bytes]) -> list[CodeType]:
    """Does the same without a syntax tree, which doubles the cost, if that expression is the last line."""
    last = lines[-1] if lines else b""
    # An encoding may be declared above it.
    if not last.isascii() or last[:1].isspace():
        return []
    try:
        expression = compile(b"\n" * (len(lines) - 1) + last, name, "eval", _FLAGS)
        return [compile(b"\n".join(lines[:-1]), name, "exec", _FLAGS), expression]
    except SyntaxError:
        return []


def report_value(value: Any, text_limit: int, message_limit: int) -> bytes:
    if value is None:
        return b""
    text = repr(value)
    try:
        encoded = values.encode(value) if len(text) <= message_limit else b""
    except TypeError, ValueError, RecursionError, MemoryError:
        encoded = b""
    report = values.encode({"repr": _clip(text, text_limit)})
    return report + b"\n" + encoded if len(encoded) <= message_limit else report


def report_error(error: BaseException, text_limit: int) -> bytes:
    if isinstance(error, SystemExit) and error.code in (None, 0):
        return b""
    if isinstance(error, ModuleNotFoundError) and error.msg == f"No module named {error.name!r}":
        error.msg += "; the sandbox has most of the standard library, and cannot install packages"
    summary = traceback.TracebackException.from_exception(error, limit=-_MAX_FRAMES, lookup_lines=False)
    _keep_own_frames(summary)
    if isinstance(error, stop.Stop):
        # The host says why. The first Stop knows where.
        while summary.__context__ and summary.__context__.exc_type_str == summary.exc_type_str:
            summary = summary.__context__
        lines = ["Traceback (most recent call last):\n", *summary.stack.format()] if summary.stack else []
    else:
        lines = list(summary.format())
    fields = {"type": type(error).__name__, "message": str(summary), "traceback": "".join(lines)}
    return values.encode({key: _clip(text, text_limit) for key, text in fields.items()})


def _keep_own_frames(root: traceback.TracebackException) -> None:
    todo = [root]
    while todo:
        summary = todo.pop()
        summary.stack[:] = [
            f for f in summary.stack if f.filename in own_files or f.filename.startswith(workspace)
        ]
        todo += filter(None, [summary.__cause__, summary.__context__, *(summary.exceptions or ())])


def _clip(text: str, limit: int) -> str:
    """Keeps both ends of a text, within limit bytes and a note."""
    if len(text) <= limit // 4:
        return text
    data = text.encode("utf-8", "replace")
    if len(data) <= limit:
        return text
    head, tail = data[: limit // 2], data[len(data) - limit // 2 :]
    omitted = len(data) - len(head) - len(tail)
    return f"{head.decode(errors='ignore')}\n[{omitted} bytes omitted]\n{tail.decode(errors='ignore')}"
