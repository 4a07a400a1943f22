"""Keeps Python's collector from taking a quarter of the run."""

import gc


def pytest_configure():
    gc.set_threshold(100_000, 10, 10)  # IR is many small objects, and most live as long as their test


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests themselves stay to the end
