"""What a run gives back, and how a notebook shows it."""

from __future__ import annotations

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

Value_co = TypeVar("Value_co", covariant=True)


class Error(Exception):
    """The code could not be run, or did not end well. `result` has what was found until then, if it ran."""

    def __init__(self, message: str, result: Profile[None] | Check[None] | None = None) -> None:
        super().__init__(message)
        self.result = result


@dataclass(frozen=True)
class ProfileFinding:
    """A flaw that slows a kernel. `saving` is its estimated share of the time. With no `file`, `line` is the PTX's."""

    kind: str
    cause: str
    file: str | None
    line: int | None
    saving: float
    evidence: str
    advice: str


@dataclass(frozen=True)
class Kernel:
    """The launches of a kernel that behave alike; `nanoseconds` is their sum. Only a draw has `advice`."""

    name: str
    launches: int
    nanoseconds: float
    bottleneck: str
    findings: tuple[ProfileFinding, ...]
    kind: str = "kernel"
    limiting_stage: str | None = None
    advice: tuple[str, ...] = ()


@dataclass(frozen=True)
class Launch:
    """One launch. Its metrics have Nsight Compute's names. Its `kind` says whether it is a kernel or part of drawing."""

    kernel: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    metrics: Mapping[str, float] = field(repr=False, hash=False)
    kind: str = "kernel"
    limiting_stage: str | None = None


@dataclass(frozen=True)
class Place:
    """Another side of a bug, such as the other access of a race."""

    label: str
    kernel: str | None
    file: str | None
    line: int | None


@dataclass(frozen=True)
class CheckFinding:
    """One bug, which was met `count` times."""

    kind: str
    message: str
    hint: str
    kernel: str | None
    file: str | None
    line: int | None
    count: int
    related: tuple[Place, ...]


@dataclass(frozen=True)
class _Result(Generic[Value_co]):
    value: Value_co
    stdout: str = field(repr=False)
    stderr: str = field(repr=False)
    _report: str = field(repr=False)

    def __str__(self) -> str:
        return self._report


@dataclass(frozen=True)
class Profile(_Result[Value_co]):
    """What `profile` measured. `gaps` says why it may lack launches."""

    kernels: tuple[Kernel, ...]
    launches: tuple[Launch, ...] = field(repr=False)
    gaps: tuple[str, ...]
    _page: str = field(repr=False)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self._report)

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's scripts and styles away from the notebook's.
        return (
            '<iframe title="warploom profile" sandbox="allow-scripts" style="width:100%;height:720px;border:0" '
            f'srcdoc="{html.escape(self._page)}"></iframe>'
        )


@dataclass(frozen=True)
class Check(_Result[Value_co]):
    """What `check` found. `status` is the command's exit status."""

    findings: tuple[CheckFinding, ...]
    status: int

    @property
    def ok(self) -> bool:
        """Whether the code ended well with no finding."""
        return not self.findings and self.status == 0

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self._report)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._report)}</pre>"
