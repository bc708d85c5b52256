"""The limits that Linux holds a native interpreter to, inside its namespaces. It cannot lift them."""

import ctypes
import errno
import os
import resource
import stat
import struct

# System calls by their numbers on x86_64 and on aarch64, which lacks some.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_REFUSED = {
    # One process with one thread, so that limits on a process bound the session.
    "clone": (56, 220),
    "fork": (57, None),
    "vfork": (58, None),
    # Not even to a Unix socket in a granted folder.
    "socket": (41, 198),
    "socketpair": (53, 199),
    # Room that no limit counts.
    "memfd_create": (319, 279),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    "fallocate": (285, 47),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    # Traps for whoever uses a granted folder next.
    "link": (86, None),
    "linkat": (265, 37),
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "mknod": (133, None),
    "mknodat": (259, 33),
    # A timer could send SIGCONT between runs.
    "timer_create": (222, 107),
    # Parts of the kernel that computing has no use for.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "bpf": (321, 280),
    "mount": (165, 40),
    "perf_event_open": (298, 241),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "ptrace": (101, 117),
    "setns": (308, 268),
    "syslog": (103, 116),
    "unshare": (272, 97),
    "userfaultfd": (323, 282),
}
# These may not make a file set-user-ID. The third number is the place of their mode.
_WITH_MODE = {
    "open": (2, None, 2),
    "openat": (257, 56, 3),
    "creat": (85, None, 1),
}
# These succeed and do nothing, which suits shutil. Under root the script's user owns the host's /dev/null.
_IGNORED = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
}
# From here on are the calls of Linux 5.1 and later, such as io_uring and clone3. libc can do without.
_FIRST_NEW = 424

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_ALLOW, _FAIL, _KILL = 0x7FFF0000, 0x50000, 0x80000000
_SET_DUMPABLE, _SET_SECCOMP, _SET_NO_NEW_PRIVS, _MODE_FILTER = 4, 22, 38, 2

# Address space for libraries and mapped files, beyond the limit on the heap.
_MAPPINGS = 512 << 20


def _filter() -> list[tuple[int, int, int, int]]:
    """Returns a seccomp program: operation, steps to skip if true, if false, and operand."""
    column, architecture = _MACHINES[os.uname().machine]
    refuse, allow = (_RETURN, 0, 0, _FAIL | errno.EPERM), (_RETURN, 0, 0, _ALLOW)
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), (_RETURN, 0, 0, _KILL)]
    program += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, _FIRST_NEW), (_RETURN, 0, 0, _FAIL | errno.ENOSYS)]
    for calls, outcome in (_REFUSED, refuse), (_IGNORED, (_RETURN, 0, 0, _FAIL)):
        for numbers in calls.values():
            if number := numbers[column]:
                program += [(_IF_EQUAL, 0, 1, number), outcome]
    for call in _WITH_MODE.values():
        if number := call[column]:
            program += [(_IF_EQUAL, 0, 4, number), (_LOAD, 0, 0, 16 + 8 * call[2])]
            program += [(_IF_ANY_BIT, 0, 1, stat.S_ISUID | stat.S_ISGID), refuse, allow]
    return [*program, allow]


def _prctl(option: int, first: int, second: bytes | None = None) -> None:
    zero = ctypes.c_ulong(0)
    if ctypes.CDLL(None, use_errno=True).prctl(option, ctypes.c_ulong(first), second, zero, zero):
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed, so scripts cannot be confined")


def shield() -> None:
    """Keeps other processes out of this one's memory and descriptors."""
    _prctl(_SET_DUMPABLE, 0)


def confine(memory: int, file_bytes: int) -> None:
    for kind, limit in {
        resource.RLIMIT_DATA: memory,
        resource.RLIMIT_AS: memory + _MAPPINGS,
        resource.RLIMIT_FSIZE: file_bytes,
        resource.RLIMIT_NOFILE: 128,
        resource.RLIMIT_CORE: 0,
    }.items():
        resource.setrlimit(kind, (limit, limit))
    program = _filter()
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    _prctl(_SET_NO_NEW_PRIVS, 1)
    _prctl(_SET_SECCOMP, _MODE_FILTER, struct.pack("HP", len(program), ctypes.addressof(code)))
