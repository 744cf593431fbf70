"""Progress, other threads, Ctrl-C and a scheduler's signals."""

import functools
import io
import os
import signal
import sys
import threading
import time

import pytest
from support import command, finish, start_script

import lockstep

ENDLESS = {"group": "u1", "size": (16, 16), "updates": 10**7}


def start_endless_run(ranks=0):
    """Starts a run, and returns its process and its first rank's id once it has made an update."""
    source = f"""
        import os, signal, sys, traceback
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell may have it ignored.

        def announce(progress):
            if progress.done == 1 and lockstep.rank() == 0:
                print(os.getpid())

        try:
            lockstep.gauge.run(**{ENDLESS}, output="run.h5", progress=announce)
        except (KeyboardInterrupt, lockstep.Stopped) as stop:
            sys.stdout.write("".join(traceback.format_exception_only(stop)))
    """
    process = start_script(source, ranks)
    return process, int(process.stdout.readline())


@pytest.mark.parametrize("ranks", [0, 2])
@pytest.mark.parametrize(
    ("number", "exception"),
    [
        (signal.SIGINT, "KeyboardInterrupt"),
        (signal.SIGUSR1, "Stopped"),
        (signal.SIGTERM, "Stopped"),
    ],
)
def test_a_signal_raises_on_every_rank_and_leaves_a_checkpoint(number, exception, ranks):
    process, first_rank = start_endless_run(ranks)
    os.kill(first_rank, number)
    status, output, errors = finish(process)
    assert status == 0, errors
    assert output.count(exception) == output.count("at a checkpoint in run.h5") == (ranks or 1)
    total = lockstep.open("run.h5").updates_done + 2
    resumed = lockstep.gauge.run(output="run.h5", resume=True, updates=total)
    assert (
        resumed.digest == command(f"gauge run --group u1 --size 16,16 --updates {total}")["digest"]
    )


def test_a_time_limit_raises_stopped():
    with pytest.raises(lockstep.Stopped, match="at a checkpoint") as raised:
        lockstep.gauge.run(**ENDLESS, output="run.h5", max_time="0.001s")
    assert raised.value.result.digest is None
    assert signal.getsignal(signal.SIGUSR1) is signal.SIG_DFL


def test_an_exception_in_a_callback_stops_a_field_at_a_whole_update():
    reports = []

    def follow(progress):
        reports.append(progress)
        if progress.done == 3:
            raise KeyError

    field = lockstep.gauge.Field(group="u1", size=(4, 4))
    with pytest.raises(KeyError):
        field.update(100, progress=follow)
    assert [one[:3] for one in reports] == [(done, 100, "updates") for done in range(4)]
    assert reports[-1].detail == f"plaquette {field.history.plaquette[2]:.6f}"
    assert field.digest == lockstep.gauge.run(group="u1", size=(4, 4), updates=field.updates).digest


def test_work_without_checkpoints_can_be_interrupted():
    def interrupt(_progress):
        raise KeyboardInterrupt

    graph = lockstep.sparse.generate(scale=8)
    with pytest.raises(KeyboardInterrupt):
        lockstep.sparse.truss(graph, progress=interrupt)
    assert lockstep.sparse.truss(graph).k > 2

    def interrupt_the_flow(progress):
        if progress.done == 2:
            raise KeyboardInterrupt

    field = lockstep.gauge.Field(size=(4, 4, 4, 4), start="hot")
    for flow in (field.flow, functools.partial(lockstep.gauge.flow, field)):
        with pytest.raises(KeyboardInterrupt) as raised:
            flow(until=999, progress=interrupt_the_flow)
        assert raised.value.__notes__ == ["lockstep: stopped by the caller"]


def test_other_threads_run_during_a_call():
    """Only another thread can end this run, and no callback of the run gives up the GIL for it."""

    def interrupt():
        while not os.path.exists("run.h5"):  # noqa: PTH110
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGUSR1)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=interrupt).start()
        with pytest.raises(lockstep.Stopped, match="by SIGUSR1"):
            lockstep.gauge.run(**ENDLESS, output="run.h5", max_time="100s", quiet=True)
    finally:
        sys.setswitchinterval(interval)


def test_calls_from_several_threads_take_turns():
    digests = {}

    def run(seed):
        digests[seed] = lockstep.gauge.run(group="u1", size=(8, 8), seed=seed % 2).digest

    threads = [threading.Thread(target=run, args=(seed,)) for seed in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert digests[0] == digests[2] != digests[1] == digests[3]


def test_a_notebook_gets_one_line_of_progress_that_is_redrawn(monkeypatch):
    def shown(**options):
        class Cell(io.StringIO):
            __module__ = "ipykernel.iostream"

            def write(self, text):
                super().write(text)
                if self.getvalue().count("\r") == 2:
                    raise KeyboardInterrupt

        monkeypatch.setattr(sys, "stderr", cell := Cell())
        with pytest.raises((KeyboardInterrupt, lockstep.Stopped)):
            lockstep.gauge.run(**ENDLESS, output="run.h5", overwrite=True, **options)
        return cell.getvalue()

    assert shown().count("/10000000 updates, ") >= 2
    assert shown(quiet=True, max_time="1.5s") == ""
