"""Times a command in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

SEPSIMART = str(Path(sys.executable).with_name("sepsimart"))


class Cost(NamedTuple):
    seconds: float
    cores: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s on {self.cores:.2f} cores, {self.gigabytes:.2f} GB"


def timed(*command: str | Path) -> Cost:
    start = perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, (usage.ru_utime + usage.ru_stime) / seconds, usage.ru_maxrss * 1024 / 1e9)
