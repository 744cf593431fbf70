"""Scripts under mpirun: communicators, errors on some ranks, and who owns MPI."""

import pytest
from support import ROOT, command, finish, launcher, script, start_script

SMALL = "group='u1', size=(4, 4), updates=4, quiet=True"
SMALL_WORDS = "gauge run --group u1 --size 4,4 --updates 4"


def test_data_in_memory_go_in_and_come_out_whole_on_any_rank_count():
    source = f"""
        import hashlib
        import networkx as nx
        from lockstep import gauge, md, potts, sparse

        field = gauge.Field(size=(4, 4, 2, 6), start=gauge.run(size=(4, 4, 2, 6), updates=1))
        field.links = field.links.conj()
        field.update(2)
        graph = sparse.generate(scale=7).graph
        fit = potts.fit(potts.generate(sequences=50, columns=7).alignment, iterations=2)
        fit = potts.fit(potts.generate(sequences=60, columns=7), iterations=2, start=fit)
        system = "{ROOT}/inputs/md/glycol.xml"
        dynamics = md.Dynamics(system, md.minimize(system, system[:-3] + "pdb", steps=3).positions)
        dynamics.step(30)
        arrays = [
            field.links,
            gauge.flow([field.links, field], until=0.1, discard=0).energy,
            field.loops().wilson_loops,
            sparse.multiply(graph, graph, mask=graph, type="float").matrix.toarray(),
            sparse.clustering(graph).coefficients,
            fit.couplings,
            fit.mutations,
            dynamics.forces,
        ]
        answer = [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays]
        answer.append(sparse.clustering(nx.Graph(set(nx.les_miserables_graph().edges))).coefficients)
        if lockstep.rank() == 0:  # These need no other rank.
            print(field, field.history, dynamics.positions, fit)
    """
    (expected,) = script(source)
    assert script(source, 2) + script(source, 3) == [expected] * 5


def test_bad_input_raises_on_every_rank_and_the_script_goes_on():
    source = f"""
        import numpy as np

        def error_of(call):
            try:
                call()
            except ValueError as error:
                return str(error)

        run, rank = lockstep.gauge.run, lockstep.rank()
        answer = [
            error_of(lambda: lockstep.gauge.measure("missing")),
            error_of(lambda: run({SMALL}, seed=rank)),
            error_of(lambda: lockstep.sparse.triangles(np.eye(3)[::1 - 2 * rank])),
            error_of(lambda: run({SMALL}, seed=object() if rank else 1)),
            run({SMALL}).digest,
        ]
    """
    first, second = script(source, 2)
    assert first[:3] == second[:3]
    assert "missing" in first[0]
    assert all("calls differ" in error for error in first[1:4])
    assert "seed cannot be" in second[3]
    assert first[4] == second[4] == command(SMALL_WORDS)["digest"]


@pytest.mark.parametrize("ending", ["raise KeyError", "raise SystemExit(0)"])
def test_a_rank_that_ends_early_leaves_no_other_waiting(ending):
    source = f"""
        if lockstep.rank() == 1:
            {ending}
        lockstep.gauge.run({SMALL})
    """
    status, _, errors = finish(start_script(source, 2))
    assert status != 0
    assert "rank 1 has ended without making this call" in errors


def test_a_field_is_freed_once_all_ranks_have_dropped_it():
    source = """
        held = lambda: lockstep.info().peak_bytes
        before = held()
        field = lockstep.gauge.Field(size=(4, 4, 4, 4))
        answer = [held() > before]
        for rank in range(lockstep.ranks()):
            if rank == lockstep.rank():
                del field
            answer.append(held() > before)
    """
    assert script(source) == [[True, False]]
    assert script(source, 2) == [[True, True, False]] * 2


def test_groups_of_an_mpi4py_communicator_run_apart():
    pytest.importorskip("mpi4py")
    source = f"""
        from mpi4py import MPI

        answer = []
        for colour in (MPI.COMM_WORLD.rank // 2, MPI.COMM_WORLD.rank):
            group = MPI.COMM_WORLD.Split(colour)
            result = lockstep.gauge.run({SMALL}, seed=colour, comm=group)
            answer.append([result.ranks, result.digest])
            group.Free()
    """
    digests = [command(f"{SMALL_WORDS} --seed {seed}")["digest"] for seed in range(3)]
    assert script(source, 3) == [
        [[2, digests[0]], [1, digests[0]]],
        [[2, digests[0]], [1, digests[1]]],
        [[1, digests[1]], [1, digests[2]]],
    ]


@pytest.mark.parametrize("ranks", [0, 2])
def test_an_mpi_that_another_started_is_left_to_it(ranks):
    pytest.importorskip("mpi4py")
    source = f"""
        import atexit
        import mpi4py
        mpi4py.rc.finalize = False
        from mpi4py import MPI

        field = lockstep.gauge.Field(size=(4, 4), group="u1")
        lockstep.gauge.run({SMALL}, output="run.h5")
        MPI.COMM_WORLD.Barrier()
        MPI.Finalize()
        try:
            lockstep.info()
        except lockstep.Error as error:
            print(error)
    """
    status, output, errors = finish(start_script(source, ranks))
    assert status == 0, errors
    assert output.count("MPI has been finalised") == (ranks or 1)


def test_importing_starts_no_mpi_and_a_script_may_launch_its_own_jobs():
    pytest.importorskip("mpi4py")
    source = f"""
        import multiprocessing, os, subprocess
        import mpi4py
        mpi4py.rc.initialize = False
        from mpi4py import MPI
        import lockstep.gauge

        def in_child():
            try:
                lockstep.info()
            except lockstep.Error as error:
                os._exit(7 if "fork" in str(error) else 1)

        answer = [MPI.Is_initialized()]
        lockstep.gauge.run({SMALL}, output="run.h5")
        line = [*{launcher(2)}, os.environ["LOCKSTEP_TEST_PROGRAM"]]
        child = multiprocessing.get_context("fork").Process(target=in_child)
        child.start()
        child.join()
        answer += [MPI.Is_initialized(), subprocess.call([*line, "info"]), child.exitcode]
    """
    assert script(source) == [[False, True, 0, 7]]


def test_a_failed_write_is_an_exception_and_the_script_goes_on():
    source = f"""
        import resource
        lockstep.info()
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, resource.RLIM_INFINITY))
        try:
            lockstep.gauge.run(size=(8, 8, 8, 4), updates=1, output="large.h5")
        except lockstep.Error as error:
            answer = ["large.h5" in str(error)]
        answer += [lockstep.gauge.run({SMALL}, output="small.h5").digest]
    """
    for ranks in (0, 2):
        assert script(source.replace("small", f"small{ranks}"), ranks)[0] == [
            True,
            command(SMALL_WORDS)["digest"],
        ]
