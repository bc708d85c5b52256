"""A native session's files, as its relay sees them."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

ROOT = b"/workspace/"
# Longer than a tick of the clock that stamps files.
_TICK = 0.011


class _Version(NamedTuple):
    size: int
    changed: int
    regular: bool


def _version(path: bytes) -> _Version:
    info = os.lstat(path)
    regular = stat.S_ISREG(info.st_mode)
    return _Version(info.st_size if regular else 0, info.st_ctime_ns, regular)


def _scan(root: bytes, skip_mounts: bool = False) -> dict[bytes, _Version]:
    found, todo = {}, [root]
    while todo:
        folder = todo.pop()
        with suppress(FileNotFoundError, NotADirectoryError):
            if not os.access(folder, os.R_OK | os.X_OK):
                if os.lstat(folder).st_uid != os.getuid():
                    continue  # Nor can the script write there.
                os.chmod(folder, 0o700)  # It would hide files from the limits.
            for entry in list(os.scandir(folder)):
                with suppress(FileNotFoundError):
                    found[entry.path] = _version(entry.path)
                    if entry.is_dir(follow_symlinks=False) and not (skip_mounts and os.path.ismount(entry)):
                        todo.append(entry.path)
    return found


def _open_regular(name: bytes, flags: int) -> int:
    descriptor = os.open(ROOT + name, flags | os.O_NONBLOCK, 0o666)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError("not a regular file")
    return descriptor


class Workspace:
    def __init__(self, writable: bool, file_bytes: int, files: int) -> None:
        self._writable, self._budget = writable, file_bytes
        self.mark()
        self._max_bytes = file_bytes + sum(version.size for version in self._known.values())
        self._max_files = files + len(self._known)

    def _scan(self) -> dict[bytes, _Version]:
        return _scan(ROOT) if self._writable else {}

    def mark(self) -> None:
        """Takes the files as they are now for unchanged."""
        self._known = self._scan()

    def overfull(self) -> bool:
        now = self._scan()
        size = sum(version.size for version in now.values())
        temporary = _scan(b"/tmp", skip_mounts=True)  # Python may be installed there.
        return size > self._max_bytes or len(now) + len(temporary) > self._max_files

    def artifacts(self) -> Iterator[bytes]:
        """Yields the body of a frame for each file that has changed since mark."""
        budget = self._budget
        changed = [(p, v) for p, v in self._scan().items() if v.regular and v != self._known.get(p)]
        for path, version in sorted(changed):
            name, data = path.removeprefix(ROOT), b""
            with suppress(OSError):
                data = self.read(name) if version.size <= budget else b""
            budget -= len(data)
            yield b"%s\0%d\0%s" % (name, version.size, data)
        if changed:
            time.sleep(_TICK)  # So that the next change shows.

    def read(self, name: bytes) -> bytes:
        with open(name, "rb", opener=lambda _, flags: _open_regular(name, flags)) as file:
            if (size := os.fstat(file.fileno()).st_size) > self._budget:
                raise OSError(f"{size} bytes are over the limit of {self._budget}")
            return file.read(size)

    def write(self, name: bytes, data: bytes) -> None:
        os.makedirs(os.path.dirname(ROOT + name), exist_ok=True)
        with open(_open_regular(name, os.O_WRONLY | os.O_CREAT), "wb") as file:
            if data:  # This leaves the old contents if the new do not fit.
                os.posix_fallocate(file.fileno(), 0, len(data))
            file.write(data)
            file.truncate()
        self._known[ROOT + name] = _version(ROOT + name)
        time.sleep(_TICK)
