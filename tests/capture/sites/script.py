"""Calls OpenCL from Python, through the module `wrapper`. See site-subject.h for the sizes of writes."""

import sys
import threading
from collections.abc import Iterator

from wrapper import write


def here() -> int:
    return sys._getframe(1).f_lineno


class Sender:
    def __init__(self) -> None:
        write(here())


def größe_转换() -> None:
    write(here())


def generate() -> Iterator[None]:
    write(here())
    yield


# The interpreter rewrites code that runs often.
for _ in range(100):
    Sender()
größe_转换()
list(generate())
thread = threading.Thread(target=lambda: write(here()))
thread.start()
thread.join()
write(here())
