"""Faults that need not end the reading, so that one run finds as many as it can."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from neighborwood.base.errors import InputError
from neighborwood.config.field_data import Oddity


@dataclass
class Faults:
    accepted: list[Oddity] = field(default_factory=list)
    found: list[str] = field(default_factory=list)

    @contextmanager
    def noted(self, more: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.found.append(f"{error}{more}")

    def ask[**P](
        self, oddity: Oddity, check: Callable[P, object], *given: P.args, **named: P.kwargs
    ) -> None:
        """About something that is most often a mistake, unless the entry accepts it."""
        if oddity not in self.accepted:
            with self.noted(f" If the data are right as they are, add accept: [{oddity}]."):
                check(*given, **named)

    def stop_if_any(self) -> None:
        if found := list(dict.fromkeys(self.found)):
            lines = [f"{number}. {fault}" for number, fault in enumerate(found, 1)]
            self.found = []
            raise InputError(
                "\n".join([f"{len(found)} faults:", *lines]) if found[1:] else found[0]
            )

    @contextmanager
    def gathered(self) -> Iterator[None]:
        """Ends with all that was noted, and with the fault that ended the reading, if one did."""
        try:
            yield
        except InputError as error:
            is_known = any(
                str(error).partition(": ")[0] == one.partition(": ")[0] and ", row " in one
                for one in self.found
            )
            self.found += [] if is_known else [str(error)]
        self.stop_if_any()
