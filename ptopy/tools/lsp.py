"""`ptopy lsp`: the language server, on standard input and output."""

import gc
import os
import sys
from contextlib import redirect_stdout

from ptopy.target import ARCHS
from ptopy.tools.extras import import_extra
from ptopy.tools.flags import ArgumentParser, add_plugin_flag


def main(arguments: list[str]) -> int:
    parser = ArgumentParser("ptopy lsp", "Serve an editor, by the Language Server Protocol.")
    add = parser.add_argument
    add("--pto-arch", type=str.lower, choices=ARCHS, help="the target (default: each file's, or else a3)")
    add("--stdio", action="store_true", help="accepted; there is no other transport")
    add_plugin_flag(parser)
    # Whatever a plugin prints would break the protocol.
    with redirect_stdout(sys.stdout if {"-h", "-help", "--help"} & {*arguments} else sys.stderr):
        flags = parser.read(arguments)
        server = import_extra("ptopy.editor.server", needs="pygls", extra="lsp")
        gc.enable()  # unlike other commands, this one runs for days
        with open(os.dup(1), "wb") as replies:  # pygls closes it
            return int(server.serve(sys.stdin.buffer, replies, arch=flags.pto_arch, plugins=flags.plugins))
