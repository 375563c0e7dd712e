"""Makes results of what the executable wrote."""

from __future__ import annotations

import csv
import io
import json
import re
from dataclasses import fields
from pathlib import Path
from typing import Any

from ._executable import Ended
from ._results import Check, CheckFinding, Error, Kernel, Launch, Place, Profile, ProfileFinding

_VERSION = 1


def read_profile(ended: Ended, report: str, saved: Path, table: Path, page: Path) -> Profile[None]:
    document = _document(saved)
    kernels = tuple(map(_kernel, document["report"]))
    launches = tuple(map(_launch, csv.DictReader(io.StringIO(table.read_text("utf-8")))))
    gaps = tuple(document["gaps"])
    return Profile(None, ended.stdout, ended.stderr, report.strip(), kernels, launches, gaps, page.read_text("utf-8"))


def read_check(ended: Ended, saved: Path) -> Check[None]:
    document = _document(saved)
    findings = tuple(
        _record(CheckFinding, it, related=tuple(_record(Place, place) for place in it["related"]))
        for it in document["findings"]
    )
    return Check(None, ended.stdout, ended.stderr, _check_report(ended.stderr, findings), findings, document["status"])


def _document(saved: Path) -> Any:
    document = json.loads(saved.read_bytes())
    if document["version"] != _VERSION:
        raise Error("the warploom executable is of another version than this module; install them together")
    return document


def _record(dataclass: Any, entry: dict[str, Any], **given: Any) -> Any:
    return dataclass(**{it.name: entry.get(it.name) for it in fields(dataclass)} | given)


def _kernel(entry: dict[str, Any]) -> Kernel:
    findings, draw = tuple(_record(ProfileFinding, it) for it in entry["findings"]), entry.get("draw") or {}
    kind, stage, advice = draw.get("kind", "kernel"), draw.get("limiting_stage"), tuple(draw.get("advice", ()))
    times = entry["launches"], entry["nanoseconds"]
    return Kernel(entry["kernel"], *times, entry["bottleneck"], findings, kind, stage, advice)


def _launch(row: dict[str, str]) -> Launch:
    grid, block = (tuple(map(int, row[shape].split("x"))) for shape in ("grid", "block"))
    metrics = {name: float(value) for name, value in row.items() if "__" in name}
    return Launch(row["kernel"], grid, block, metrics, row.get("kind", "kernel"), row.get("limiting_stage") or None)


def _check_report(stderr: str, findings: tuple[CheckFinding, ...]) -> str:
    """The report comes last, after whatever the program wrote."""
    openings = list(re.finditer(r"^error\[[a-z-]+\]: ", stderr, re.MULTILINE))
    if 0 < len(findings) <= len(openings):
        return stderr[openings[-len(findings)].start() :].rstrip()
    return "\n".join(re.findall(r"warploom: .*", stderr))
