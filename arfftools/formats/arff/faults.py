"""Where a reader sends what it finds wrong."""

from dataclasses import dataclass

from arfftools.support.errors import DataError, warn
from arfftools.support.limits import MAX_FAULTS


@dataclass(frozen=True)
class Fault:
    """Something wrong in a file. A warning means that it reads, but in a way that may surprise."""

    line: int | None
    cause: str
    is_warning: bool = False


class Faults:
    """Stops at the first error, and gives each kind of warning once."""

    def __init__(self, source: str | None, *, quiet: bool = False) -> None:
        self.source = source
        self._quiet = quiet
        self._warned: set[str] = set()

    def error(self, line: int, cause: str, advice: str = "") -> None:
        """Report a fault that reading could go past. One that it cannot is raised by its finder."""
        raise DataError(cause, self.source, line, advice=advice) from None

    def warning(self, line: int, cause: str) -> None:
        """Report what Weka's reading loses. Only ``arfftools weka`` reads in that way."""
        if not self._quiet and cause not in self._warned:
            self._warned.add(cause)
            warn(f"{self.source}: line {line}: {cause}")


class CollectedFaults(Faults):
    """Goes on past errors, and keeps every fault."""

    def __init__(self, source: str | None) -> None:
        super().__init__(source)
        self.collected: list[Fault] = []

    def error(self, line: int, cause: str, advice: str = "") -> None:
        self._add(Fault(line, str(DataError(cause, advice=advice))))

    def warning(self, line: int, cause: str) -> None:
        self._add(Fault(line, cause, is_warning=True))

    def _add(self, fault: Fault) -> None:
        if len(self.collected) >= MAX_FAULTS:
            raise DataError(f"stopped after {MAX_FAULTS:,} faults", self.source, fault.line)
        self.collected.append(fault)
