"""Keeps the run quick, and apart from the developer's own server."""

import gc
import os


def pytest_configure():
    os.environ.pop("PTOPY_SERVER", None)
    gc.set_threshold(100_000, 10, 10)  # IR is many small objects, and most live as long as their test


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests themselves stay to the end
