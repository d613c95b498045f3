"""CPU seconds by stage, from the operating system, with those of finished child processes."""

import resource
from collections.abc import Iterator
from contextlib import contextmanager


def cpu_seconds() -> float:
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


class Clock:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time spent in a stage inside this one counts for the inner stage alone."""
        before = cpu_seconds() - sum(self.seconds.values())
        yield
        spent = cpu_seconds() - sum(self.seconds.values()) - before
        self.seconds[name] = self.seconds.get(name, 0.0) + spent
