"""The client of the resident server. The shim starts it without `site`, so it imports next to nothing.

A worker computes, and asks the client to read and write its streams and to move each output into place. So
these behave as in a cold call, and a call whose client has gone can change neither.
"""

import _socket
import marshal
import posix
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

PROTOCOL = 2
STOP = b"s"  # a request, which the worker passes on to its supervisor
EXIT, DECLINE = "exit", "decline"  # a worker's last words; any other names one of `_CALLS`
_CALLS = {"read": posix.read, "write": posix.write, "rename": posix.rename, "replace": posix.replace}

_LAUNCH = "import sys; r = sys.argv.pop(1); r in sys.path or sys.path.insert(0, r); import ptopy.tools.{}"
_LONGEST_ADDRESS = 100  # bytes, on any system
# A worker needs a little more than a cold call, which under a tighter limit could make the difference.
_ROOMY_LIMITS = {resource.RLIMIT_AS: 4 << 30, resource.RLIMIT_DATA: 4 << 30, resource.RLIMIT_CPU: 600}
_LIMITS = (*_ROOMY_LIMITS, resource.RLIMIT_FSIZE, resource.RLIMIT_STACK)
_READ_AT_START = (b"PYTHON", b"LD_", b"DYLD_", b"NPY_", b"OMP_", b"OPENBLAS_")
_HARMLESS = (b"PYTHONDONTWRITEBYTECODE", b"PYTHONUNBUFFERED")


# Where the server is


def folder() -> str:
    """Where this user's sockets are."""
    bases = (posix.environ.get(b"XDG_RUNTIME_DIR", b""), posix.environ.get(b"TMPDIR", b""), b"/tmp")
    base = next(each for each in bases if each.startswith(b"/"))
    return f"{base.decode(sys.getfilesystemencoding(), 'surrogateescape')}/ptopy-{posix.getuid()}"


def is_private(path: str) -> bool:
    """A real folder that only this user can enter, so that no one else can answer in it."""
    found = posix.lstat(path)
    return found.st_mode & 0o170777 == 0o040700 and found.st_uid == posix.getuid()


def installation(root: str) -> str:
    """How the names of its sockets start. `root` holds the ptopy package."""
    return _digest(root, sys.executable.rpartition("/")[0], sys.version)


def address(root: str) -> str:
    """What a process inherits and cannot take on for one call is in the name, so each mix has its server."""
    variables = [each for each in posix.environ.items() if each[0].startswith(_READ_AT_START)]
    inherited = _digest(
        PROTOCOL,
        sorted(each for each in variables if each[0] not in _HARMLESS),
        sys.getfilesystemencoding(),
        [resource.getrlimit(limit) for limit in _LIMITS],
        posix.getpriority(posix.PRIO_PROCESS, 0),
        sorted(posix.sched_getaffinity(0)) if hasattr(posix, "sched_getaffinity") else None,
        posix.getegid(),
        sorted(posix.getgroups()),
        identity("/"),
    )
    return f"{folder()}/{installation(root)}-{inherited}.socket"


def has_tight_limit() -> bool:
    return any(0 <= resource.getrlimit(limit)[0] < roomy for limit, roomy in _ROOMY_LIMITS.items())


def identity(path: str) -> tuple[int, int]:
    found = posix.stat(path)
    return found.st_dev, found.st_ino


def _digest(*facts: object) -> str:
    return f"{int.from_bytes(ascii(facts).encode()) % (2**48 - 59):012x}"  # a prime


def connect(path: str) -> "_socket.socket":
    if not is_private(path.rpartition("/")[0]):
        raise PermissionError(path)
    return _socket_at(path, _socket.socket.connect)


def listen(path: str) -> "_socket.socket | None":
    """None if a server has this address. Calls wait on the socket until their server is warm."""
    import fcntl

    lock = posix.open(path.rpartition("/")[0], posix.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            connect(path).close()
            return None
        except ConnectionRefusedError:  # its server was killed
            posix.unlink(path)
        except FileNotFoundError:
            pass
        listener = _socket_at(path, _socket.socket.bind)
        listener.listen(_socket.SOMAXCONN)
        return listener
    finally:
        posix.close(lock)


def _socket_at(path: str, attach: "Callable[[_socket.socket, str], None]") -> "_socket.socket":
    """A path that is too long for an address is reached from its folder."""
    made = _socket.socket(_socket.AF_UNIX)
    if len(path.encode(errors="surrogateescape")) <= _LONGEST_ADDRESS:
        attach(made, path)
        return made
    here = posix.open(".", getattr(posix, "O_PATH", posix.O_RDONLY))
    try:
        parent, _, name = path.rpartition("/")
        posix.chdir(parent)
        attach(made, name)
        return made
    finally:
        posix.fchdir(here)
        posix.close(here)


# Messages


def send(connection: "_socket.socket", *message: "Any") -> None:
    data = marshal.dumps(message)
    connection.sendall(len(data).to_bytes(8) + data)


def receive(connection: "_socket.socket") -> "Any":
    return marshal.loads(_bytes_from(connection, int.from_bytes(_bytes_from(connection, 8))))


def _bytes_from(connection: "_socket.socket", count: int) -> bytes:
    data = b""
    while len(data) < count:
        if not (more := connection.recv(count - len(data), _socket.MSG_WAITALL)):
            raise ConnectionResetError
        data += more
    return data


# A call


def run(root: str, server: str, version: str) -> "NoReturn":
    """What a resident shim calls. `server` is unused, but stored shims give it."""
    if posix.environ.get(b"PTOPY_SERVER") != b"0":
        exit_if_served(root, "ptoas", version)
    launch = _LAUNCH.format(f"ptoas as shim; shim.run({version!a}, may_ask=False)")
    posix.execv(sys.executable, [sys.executable, "-P", "-c", launch, root, *sys.argv[1:]])


def exit_if_served(root: str, tool: str, *leading: str) -> None:
    """Have a server run `ptopy.tools.TOOL.main(*leading, arguments)`. If it returns, run that cold."""
    has_streams = sys.stdin and sys.stdout and sys.stderr  # the socket would take a closed one's place
    if not has_streams or has_tight_limit():
        return
    try:
        status = _call(root, tool, leading)
    except KeyboardInterrupt:
        status = 130
    if status is not None:
        posix._exit(status)


def _call(root: str, tool: str, leading: tuple[str, ...]) -> "int | None":
    posix.umask(mask := posix.umask(0))
    path = address(root)
    try:
        request = {
            "root": root,
            "tool": tool,
            "leading": leading,
            "arguments": sys.argv[1:],
            "folder": posix.getcwd(),
            "folder_identity": identity("."),
            "first_module_folder": sys.path[0],
            "mask": mask,
            "environment": posix.environ,
            "has_terminal": posix.isatty(1) or posix.isatty(2),
        }
        connection = connect(path)
    except (FileNotFoundError, ConnectionRefusedError):
        _start_server(root, path)
        return None
    except OSError:
        return None
    try:
        return _converse(connection, request)
    finally:
        connection.close()


def _converse(connection: "_socket.socket", request: "dict[str, Any]") -> "int | None":
    taken, has_written = [], False
    try:
        send(connection, request)
        while (message := receive(connection))[0] in _CALLS:
            name, *arguments = message
            try:
                result, problem = _CALLS[name](*arguments), 0  # type: ignore[operator]
            except OSError as failure:
                result, problem = None, failure.errno or 0
            if name != "read":
                has_written = True
            elif result is not None:
                taken.append(result)
            send(connection, result, problem)
        if message[0] == EXIT:
            return int(message[1])
    except OSError:  # it is out of date, or was killed
        if has_written:
            posix.write(2, b"error: the resident server ended during this call\nnote: call again\n")
            return 1
    if taken:
        _put_back(taken)
    return None


def _put_back(taken: list[bytes]) -> None:
    """Make standard input whole again. It has ended if the last chunk is empty."""
    import shutil
    import tempfile

    with tempfile.TemporaryFile() as whole:
        whole.writelines(taken)
        if taken[-1]:
            with open(0, "rb", closefd=False) as rest:
                shutil.copyfileobj(rest, whole)
        whole.seek(0)
        posix.dup2(whole.fileno(), 0)


def _start_server(root: str, path: str) -> None:
    import os
    import subprocess

    quiet = subprocess.DEVNULL
    try:
        os.makedirs(folder(), 0o700, exist_ok=True)
        if (listener := listen(path)) is None:
            return
        number = listener.fileno()
        launch = _LAUNCH.format(f"resident.server as server; server.run({number}, {path!a})")
        subprocess.Popen(
            [sys.executable, "-P", "-c", launch, root],
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            pass_fds=[number],
            cwd="/",
            start_new_session=True,
        )
        listener.close()
    except OSError:
        return  # `ptopy serve` says why
