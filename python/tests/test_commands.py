import dataclasses
import html
import os
import signal
import subprocess
import sysconfig
from pathlib import Path

import pytest

import warploom

REVERSE = Path(__file__).parents[2] / "examples" / "reverse.cu"


def test_a_profile_has_kernels_launches_and_reports(capsys):
    result = warploom.profile(REVERSE, gpu="a100", set={"sm_count": 2})
    (kernel,), (launch,) = result.kernels, result.launches
    assert (kernel.name, kernel.launches, launch.grid, launch.block) == ("reverse", 1, (1, 1, 1), (128, 1, 1))
    assert (kernel.kind, kernel.advice, launch.kind, launch.limiting_stage) == ("kernel", (), "kernel", None)
    assert launch.metrics["gpu__time_duration.sum"] == pytest.approx(kernel.nanoseconds)
    assert launch.metrics["sm__cycles_active.avg"] > 100, "one of only two SMs is busy"
    assert kernel.bottleneck in str(result) and "a100" in str(result)
    assert capsys.readouterr().out == result.stdout != ""
    frame = result._repr_html_()
    assert frame.count("<") == 2 and "<!doctype html>" in html.unescape(frame)
    with pytest.raises(dataclasses.FrozenInstanceError):
        kernel.name = "other"


def test_a_check_has_both_sides_of_a_race(monkeypatch):
    monkeypatch.setenv("CLICOLOR_FORCE", "1")
    result = warploom.check(REVERSE)
    (race,) = result.findings
    assert (race.kind, race.kernel, race.file, race.count) == ("race-shared", "reverse", str(REVERSE), 128)
    assert (race.line, race.related[0].line) == (7, 8)
    assert not result.ok and str(result).startswith("error[race-shared]") and "stage[t] = data[t];" in str(result)
    assert warploom.check(REVERSE, seed=3, allow=["race"]).ok


def test_arguments_arrive_and_the_report_leaves_out_the_programs_messages():
    result = warploom.check(["sh", "-c", 'echo "$0"; echo noise >&2'], "two words")
    assert result.stdout == "two words\n" and "noise" in result.stderr and "noise" not in str(result)


@pytest.mark.parametrize("run", [warploom.profile, warploom.check])
def test_failures_say_why(run):
    with pytest.raises(warploom.Error, match="unknown GPU `zz`"):
        run(["true"], gpu="zz")
    with pytest.raises(warploom.Error, match="absent.cu"):
        run("absent.cu")
    with pytest.raises(warploom.Error, match="status 3\nlast words") as raised:
        run(["sh", "-c", "echo out; echo last words >&2; exit 3"])
    assert raised.value.result.stdout == "out\n"
    with pytest.raises(TypeError):
        run([])


def test_a_missing_executable(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path))
    with pytest.raises(warploom.Error, match="nor on PATH"):
        warploom.check(["true"])


def test_an_interruption_ends_the_command(tmp_path):
    script = f'echo $$ > "$0"; sleep 0.2; kill -{signal.SIGUSR1.value} {os.getpid()}; exec sleep 60'
    handler = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            warploom.profile(["sh", "-c", script], tmp_path / "pid")
    finally:
        signal.signal(signal.SIGUSR1, handler)
    assert not Path("/proc", (tmp_path / "pid").read_text().strip()).exists()


def test_draws_have_their_kinds_and_limiting_stages(tmp_path):
    source, program = REVERSE.parents[1] / "crates/cli/tests/programs/timing/draws.cpp", tmp_path / "draws"
    subprocess.run(["c++", "-std=c++20", source, "-o", program, "-lvulkan"], check=True)
    result = warploom.profile([program, "width=512", "height=512"], gpu="gtx1080")
    (clear, launch), (_, draw) = result.launches, result.kernels
    assert (clear.kind, launch.kind, launch.limiting_stage) == ("clear", "draw", "rops")
    assert (draw.name, draw.kind, draw.limiting_stage) == ("flat", "draw", "rops")
    assert "fewer pixels" in draw.advice[0]
