"""Maps a function over items in other processes. One that dies takes only its own item with it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    workers: int,
    if_lost: Callable[[Item, str], Result],
) -> Iterator[Result]:
    """The results, in order. `if_lost` makes one for an item from what became of its process."""
    waiting = list(reversed(range(len(items))))
    results: dict[int, Result] = {}
    running: list[_Worker[Item, Result]] = []
    try:
        for wanted in range(len(items)):
            while wanted not in results:
                while waiting and len(running) < workers:
                    running.append(_Worker(work, items))
                    running[-1].start(waiting.pop())
                ready = wait([each.connection for each in running])
                for worker in [each for each in running if each.connection in ready]:
                    try:
                        results[worker.index] = worker.connection.recv()
                    except (EOFError, OSError):
                        running.remove(worker)
                        results[worker.index] = if_lost(items[worker.index], worker.end())
                        continue
                    if waiting:
                        worker.start(waiting.pop())
                    else:
                        running.remove(worker)
                        worker.end()
            yield results.pop(wanted)
    finally:
        for worker in running:
            worker.end()


class _Worker(Generic[Item, Result]):
    def __init__(self, work: Callable[[Item], Result], items: Sequence[Item]) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        self.index = 0
        self._process = multiprocessing.Process(target=_serve, args=(work, items, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def start(self, index: int) -> None:
        self.index = index
        with suppress(OSError):  # reading will tell that it has died
            self.connection.send(index)

    def end(self) -> str:
        """What became of it."""
        self._process.kill()
        self._process.join()
        self.connection.close()
        code = self._process.exitcode or 0
        return f"was ended by signal {-code}" if code < 0 else f"ended with status {code}"


def _serve(work: Callable[[Item], Result], items: Sequence[Item], connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with suppress(RuntimeError):  # there may be no room for a thread, and this process writes no output
        threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            connection.send(work(items[connection.recv()]))


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)
