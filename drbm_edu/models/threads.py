"""How many cores the matrix products get. Small ones are quicker on one."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

import scipy.linalg  # noqa: F401 (only a BLAS that is loaded can be limited, and this loads both)
from threadpoolctl import ThreadpoolController

# Multiplications in a product from which more threads pay.
LARGE_PRODUCT = 30_000_000

# The limit belongs to the whole process, and only the thread that set it can lift it. So where
# fits overlap, the first one sets it and lifts it, and the others leave it alone.
_owner = threading.Lock()


@contextmanager
def one_thread() -> Iterator[None]:
    """A context in which matrix products keep to one core, as fits that run side by side should."""
    if not _owner.acquire(blocking=False):
        yield
        return
    try:
        with _pools().limit(limits=1):
            yield
    finally:
        _owner.release()


def threads_for(multiplications: int) -> AbstractContextManager[None]:
    """A context for products of this size. It never raises a limit that the user has set."""
    return nullcontext() if multiplications >= LARGE_PRODUCT else one_thread()


def has_threads() -> bool:
    return any(pool.num_threads > 1 for pool in _pools().lib_controllers)


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
