"""The resident shim. It starts in an interpreter without `site`, so it imports only built-in modules.

The server sends back both streams whole. Nothing is printed before that, so after any failure the client
can still compile by itself.
"""

import _socket
import marshal
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

PROTOCOL = 1
DONE, NEEDS_INPUT, DECLINED = range(3)
_LAUNCH = "import sys; sys.path.append(sys.argv.pop(1)); from ptopy.tools.{} import run; run({})"


def folder() -> str:
    """Where this user's sockets are."""
    base = posix.environ.get(b"XDG_RUNTIME_DIR") or posix.environ.get(b"TMPDIR") or b"/tmp"
    return f"{base.decode(errors='surrogateescape')}/ptopy-{posix.getuid()}"


def is_private(path: str) -> bool:
    """A real folder that only this user can enter, so that no one else can answer in it."""
    found = posix.lstat(path)
    return found.st_mode & 0o170777 == 0o040700 and found.st_uid == posix.getuid()


def receive(connection: "_socket.socket") -> "Any":
    chunks = []
    while chunk := connection.recv(1 << 18):
        chunks.append(chunk)
    return marshal.loads(b"".join(chunks))


def ask(server: str, request: "Any") -> "Any":
    if not is_private(folder()):
        raise PermissionError
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.connect(f"{folder()}/{server}.socket")
        connection.sendall(marshal.dumps((PROTOCOL, request)))
        connection.shutdown(_socket.SHUT_WR)
        return receive(connection)
    finally:
        connection.close()


def run(root: str, server: str, version: str) -> "NoReturn":
    """`root` holds the ptopy package, and `server` names its socket."""
    try:
        posix._exit(_compile(root, server, version))
    except KeyboardInterrupt:
        posix._exit(130)


def _compile(root: str, server: str, version: str) -> int:
    data = None
    mask = posix.umask(0)
    posix.umask(mask)
    try:
        request = [version, sys.argv[1:], posix.getcwd(), mask]
        kind, *reply = ask(server, (*request, None))
        if kind == NEEDS_INPUT:
            data = sys.stdin.buffer.read() if sys.stdin else b""
            kind, *reply = ask(server, (*request, data))
    except (FileNotFoundError, ConnectionRefusedError):
        _start_server(root)
    except (OSError, EOFError, ValueError, TypeError):
        pass  # it was killed, or cannot be trusted
    else:
        if kind == DONE:
            return _deliver(*reply)
    return _compile_here(root, version, data)


def _deliver(status: int, output: bytes, errors: bytes) -> int:
    try:
        for stream, data in ((2, errors), (1, output)):
            while data:
                data = data[posix.write(stream, data) :]
    except BrokenPipeError:
        return 141
    except OSError as problem:
        print(f"error: {problem.strerror}", file=sys.stderr, flush=True)
        return 1
    return status


def _start_server(root: str) -> None:
    import subprocess

    command = [sys.executable, "-P", "-c", _LAUNCH.format("main", ""), root, "serve"]
    quiet = subprocess.DEVNULL
    try:
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True)
    except OSError:
        return  # every call then compiles by itself


def _compile_here(root: str, version: str, data: "bytes | None") -> int:
    command = [sys.executable, "-P", "-c", _LAUNCH.format("ptoas", repr(version)), root, *sys.argv[1:]]
    if data is None:
        posix.execv(sys.executable, command)
    import subprocess

    return subprocess.run(command, input=data).returncode
