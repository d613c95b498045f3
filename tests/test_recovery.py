"""A run that is killed, or fills its disk, is finished by the same command."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from project import STAND, Project, copy_of_repository, scenario

SUMMARY = "results/stand/summary.csv"
ENTRY = STAND | {"radius": [5, 6]}


def kill_when(condition, command, **options):
    """As a power cut would: every process at once, with no chance to clean up."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **quiet, **options) as run:
        while not condition():
            assert run.poll() is None, "the run ended before it could be killed"
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("undisturbed"))
    project.configure({"stand": ENTRY})
    project.run(SUMMARY)
    return (project.folder / SUMMARY).read_text()


def test_killed_during_a_fit(project, undisturbed):
    project.configure({"stand": ENTRY})

    def second_fit_began():
        return len(list(project.results.glob("logs/stand/*/fit.log"))) == 2

    kill_when(second_fit_began, project.command(SUMMARY), cwd=project.folder)
    (finished,) = project.results.glob("stand/*/posterior.nc")
    written = finished.stat().st_mtime_ns
    (cut_short,) = {project.results / "stand" / scenario(r) for r in (5, 6)} - {finished.parent}
    for name in ("posterior.nc", "provenance.json"):
        (cut_short / name).write_text("half a file")

    project.run(SUMMARY)
    assert (project.folder / SUMMARY).read_text() == undisturbed
    assert finished.stat().st_mtime_ns == written


def test_killed_while_writing_the_report(project):
    project.configure({"stand": STAND})
    project.run("stand")
    page, log = (
        project.results / "stand/report.html",
        project.results / "logs/stand/write_report.log",
    )
    whole = page.read_text("utf-8")
    written = {fit: fit.stat().st_mtime_ns for fit in project.results.glob("stand/*/posterior.nc")}
    page.unlink()
    log.unlink()
    kill_when(log.exists, project.command("stand"), cwd=project.folder)
    page.write_text(whole[:1000], "utf-8")

    project.run("stand")
    assert page.read_text("utf-8") == whole
    assert {fit: fit.stat().st_mtime_ns for fit in written} == written


def test_a_second_run_leaves_a_living_one_alone(project):
    project.configure({"stand": STAND})
    with subprocess.Popen(project.command(SUMMARY), cwd=project.folder) as first:
        while not list(project.results.glob("logs/stand/*.log")) and first.poll() is None:
            time.sleep(0.01)
        first.send_signal(signal.SIGSTOP)
        try:
            printed = project.run(SUMMARY, succeeds=False)
        finally:
            first.send_signal(signal.SIGCONT)
    assert "lock" in printed.lower() or "incomplete" in printed
    assert first.returncode == 0


@contextmanager
def small_disk(folder):
    mount = ["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk takes root, on Linux")
    try:
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


def test_a_full_disk(project, undisturbed):
    with small_disk(project.folder):
        project.configure({"stand": ENTRY})
        first = f"results/stand/{scenario(6)}/posterior.nc"
        project.run(first, "results/stand/segments/5")
        written = (project.folder / first).stat().st_mtime_ns
        # Room for logs, but not for another posterior.
        free = os.statvfs(project.folder)
        filler = project.folder / "filler"
        filler.write_bytes(bytes(free.f_bavail * free.f_frsize - 80_000))
        assert "No space left" in project.run(SUMMARY, succeeds=False)
        assert len(list(project.results.glob("stand/*/posterior.nc"))) == 1

        filler.unlink()
        project.run(SUMMARY)
        assert (project.folder / SUMMARY).read_text() == undisturbed
        assert (project.folder / first).stat().st_mtime_ns == written


def test_killed_while_compiling_then_asked_for_twice_at_once(tmp_path):
    code = copy_of_repository(tmp_path / "my code")
    (code / "stan" / "tiny.stan").write_text("parameters { real x; } model { target += -x * x; }")
    cache, scratch = tmp_path / "cache", tmp_path / "scratch"
    scratch.mkdir()
    changes = {"NEIGHBORWOOD_CACHE": cache, "TMPDIR": scratch, "PYTHONPATH": code / "workflow"}
    options = {"env": os.environ | changes, "cwd": tmp_path}
    script = "from neighborwood.sampling.compile import compiled; print(compiled('tiny'))"
    command = [sys.executable, "-c", script]

    kill_when(lambda: any(scratch.glob("*/tiny.hpp")), command, **options)
    assert not list(cache.rglob("tiny"))

    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) for _ in "ab"]
    (executable,) = {run.communicate()[0].strip() for run in runs}
    assert "stan_version" in subprocess.check_output([executable, "info"], text=True)
    assert not list((code / "stan").glob("*.hpp"))
