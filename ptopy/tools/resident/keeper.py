"""`python -m ptopy.tools.resident.keeper FOLDER`: waits on its input, then clears a runtime folder away.

Its owner holds the other end of the input, so the folder's servers stop however the owner ends.
"""

import os
import shutil
import sys

from ptopy.tools.resident import client, server

if __name__ == "__main__":
    os.environ["XDG_RUNTIME_DIR"] = sys.argv[1]
    sys.stdin.buffer.read(1)
    server.stop(client.folder())
    shutil.rmtree(sys.argv[1], ignore_errors=True)
