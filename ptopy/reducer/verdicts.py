"""Runs the test, once for each text."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256


class Verdicts:
    def __init__(self, test: Callable[[str], object], jobs: int) -> None:
        self.jobs = jobs
        self._test = test
        self._known: dict[bytes, bool] = {}

    def known(self, text: str) -> bool | None:
        return self._known.get(_digest(text))

    def of(self, text: str) -> bool:
        if (key := _digest(text)) not in self._known:
            self._known[key] = bool(self._test(text))
        return self._known[key]

    def learn(self, texts: Iterable[str]) -> None:
        """Test these at the same time."""
        unknown = [text for text in dict.fromkeys(texts) if self.known(text) is None]
        if len(unknown) < 2:
            list(map(self.of, unknown))
            return
        pool = ThreadPoolExecutor(len(unknown))
        try:
            list(pool.map(self.of, unknown))
        finally:
            pool.shutdown(wait=False)  # after Ctrl-C, whoever owns the test ends its runs


def _digest(text: str) -> bytes:
    return sha256(text.encode("utf-8", "surrogatepass")).digest()
