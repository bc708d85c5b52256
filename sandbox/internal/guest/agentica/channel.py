"""Frames to and from the host. The Go package wire describes the protocol."""

from os import read, write
from struct import Struct

SETUP, RUN, SEED, REHEARSE = range(1, 5)
RETURN, RAISE, WAKE, STOP = range(16, 20)
CALL, START, CANCEL, WAIT, SLEEP, STDOUT, STDERR, DONE = range(32, 40)

HEADER = Struct("<IBI")
_HEADER_SIZE = HEADER.size
# Most frames are smaller than this, which is one read, and a write that is never split.
SMALL = 500

# Packing a header takes longer than the system call that sends it, so those of
# small calls and results are at hand, by the size of the body and of the frame.
CALL_HEADERS = [HEADER.pack(size, CALL, 0) for size in range(SMALL)]
RETURN_HEADERS = [HEADER.pack(max(0, size - _HEADER_SIZE), RETURN, 0) for size in range(SMALL + 1)]

descriptor = 3


def send(kind: int, ident: int = 0, body: bytes = b"") -> None:
    data = HEADER.pack(len(body), kind, ident) + body
    while (written := write(descriptor, data)) < len(data):
        data = data[written:]


def receive(data: bytes = b"") -> tuple[int, int, bytes]:
    """Returns the frame that begins with data. The host sends one at a time, so no read overshoots."""
    data = data or read(descriptor, SMALL)
    if len(data) < _HEADER_SIZE:
        data += _read_exactly(_HEADER_SIZE - len(data))
    size, kind, ident = HEADER.unpack_from(data)
    body = data[_HEADER_SIZE:]
    if len(body) < size:
        body += _read_exactly(size - len(body))
    return kind, ident, body


def exchange(kind: int, ident: int, body: bytes) -> tuple[int, int, bytes]:
    send(kind, ident, body)
    return receive()


def _read_exactly(size: int) -> bytes:
    parts = []
    while size:
        if not (part := read(descriptor, size)):
            raise EOFError("the host has gone")
        parts.append(part)
        size -= len(part)
    return b"".join(parts)
