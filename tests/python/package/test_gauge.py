"""Links as arrays, and a field that its user steers."""

import numpy as np
import pytest
from support import command

import lockstep

THEORY = {"size": (4, 6, 2, 4), "beta": 5.7}


def plaquette_of(links):
    """The mean plaquette in plain NumPy. Direction mu runs along the array's axis 3 - mu."""
    u = [links[..., mu, :, :] for mu in range(4)]
    traces = []
    for mu in range(4):
        for nu in range(mu):
            out = u[mu] @ np.roll(u[nu], -1, 3 - mu)
            back = u[nu] @ np.roll(u[mu], -1, 3 - nu)
            traces.append(np.sum(out * back.conj(), (-2, -1)).real.mean())
    return np.mean(traces) / links.shape[-1]


def test_the_links_have_the_documented_axes():
    result = lockstep.gauge.run(**THEORY, updates=3, output="run.h5")
    assert result.links.shape == (4, 2, 6, 4, 4, 3, 3)
    assert plaquette_of(result.links) == pytest.approx(result.history.plaquette[-1], rel=1e-13)
    np.testing.assert_array_equal(lockstep.open("run.h5").links, result.links)


@pytest.mark.parametrize(
    "theory",
    [
        THEORY,
        {**THEORY, "boundary": "open"},
        {"group": "u1", "size": (6, 4)},
        {"group": "su2", "size": (4, 2, 6)},
    ],
)
def test_an_array_is_measured_as_its_file_is(theory):
    links = lockstep.gauge.run(**theory, updates=2, output="run.h5").links
    for given in (links, np.asfortranarray(links), links.astype(">c16")):
        assert lockstep.gauge.measure(given).digest == command("gauge measure run.h5")["digest"]
    assert lockstep.gauge.loops(links).digest == command("gauge loops run.h5")["digest"]
    assert (
        lockstep.gauge.flow(links, until=0.1).digest
        == command("gauge flow run.h5 --until 0.1")["digest"]
    )
    np.testing.assert_array_equal(lockstep.gauge.measure("run.h5").links, links)
    single = lockstep.gauge.measure(links.astype(np.complex64))
    assert single.plaquette == pytest.approx(lockstep.gauge.measure(links).plaquette, abs=1e-6)


def test_a_result_goes_on_with_its_chain_and_an_array_starts_another():
    first = lockstep.gauge.run(**THEORY, updates=2)
    whole = lockstep.gauge.run(**THEORY, updates=5)
    np.testing.assert_array_equal(lockstep.gauge.run(start=first, updates=3).links, whole.links)
    with pytest.raises(ValueError, match="<start>: doesn't state its beta"):
        lockstep.gauge.run(start=first.links)
    lockstep.gauge.convert(first.links, "first.nersc")
    expected = command("gauge run --start first.nersc --beta 6 --updates 2")["digest"]
    assert (
        lockstep.gauge.run(start=first.links, beta=6, updates=2, output="b.h5").digest == expected
    )
    lockstep.gauge.run(start=first.links, updates=3, output="b.h5", resume=True)
    with pytest.raises(ValueError, match="started from other links"):
        lockstep.gauge.run(start=whole.links, updates=4, output="b.h5", resume=True)
    assert (
        len(lockstep.gauge.run(start=first, replicas=2, updates=1).replicas[1].history.plaquette)
        == 1
    )


def test_a_list_of_arrays_is_one_ensemble():
    field = lockstep.gauge.Field(group="u1", size=(4, 4))
    ensemble = [field.update(3) or field.links for _ in range(12)]
    loops = lockstep.gauge.loops(ensemble, discard=0)
    assert (loops.configurations, loops.streams) == (12, 1)
    assert loops.wilson_loops[0, 0] == pytest.approx(field.history.plaquette[2::3].mean())


def test_bad_links_are_refused_by_cause():
    links = lockstep.gauge.Field(size=(2, 2, 2, 2)).links
    for bad, cause in (
        (links.real, "is a real array"),
        (np.moveaxis(links, 4, 0), r"shape \(4, 2, 2, 2, 2, 3, 3\)"),
        (links[:0], "shape"),
        (links * np.nan, "NaN"),
        (links * 2, r"away from SU\(3\)"),
        ({"links": links}, "cannot be a dict"),
        (lockstep.info(), "holds no configuration"),
    ):
        with pytest.raises(ValueError, match=f"<start>.*{cause}"):
            lockstep.gauge.run(start=bad, beta=6, updates=1)


@pytest.mark.parametrize("options", [{}, {"update": "hmc", "start": "hot", "precision": "single"}])
def test_a_field_is_the_chain_of_a_run(options):
    run = lockstep.gauge.run(**THEORY, **options, updates=6, discard=1, output="run.h5")
    field = lockstep.gauge.Field(**THEORY, **options)
    field.update()
    field.update(3)
    field.links = field.links
    field.measure(), field.flow(until=0.04), field.loops(stout_steps=1)
    field.save("field.h5")
    field.update(updates=2)
    assert (field.updates, field.digest) == (6, run.digest)
    assert field.averages(discard=1).plaquette == run.plaquette
    assert field.plaquette == pytest.approx(plaquette_of(field.links), rel=1e-6)
    assert field.polyakov == pytest.approx(complex(*field.measure().polyakov), abs=1e-6)
    assert field.measure().digest == command("gauge measure run.h5")["digest"]
    assert field.flow(until=0.1).digest == command("gauge flow run.h5 --until 0.1")["digest"]
    assert field.loops().digest == command("gauge loops run.h5")["digest"]
    assert command("gauge run --output field.h5 --resume --updates 6")["digest"] == run.digest
    with pytest.raises(ValueError, match="already exists"):
        field.save("field.h5")
    field.save("field.h5", overwrite=True)
    assert lockstep.open("field.h5").digest == run.digest


def test_a_gauge_transformation_of_a_fields_links_keeps_its_plaquette():
    field = lockstep.gauge.Field(group="u1", size=(4, 4, 4, 4), start="hot")
    before, links = field.plaquette, field.links
    phases = np.exp(1j * np.random.default_rng(1).uniform(0, 7, (4, 4, 4, 4, 1, 1)))
    for mu in range(4):
        links[..., mu, :, :] *= phases * np.roll(phases, -1, 3 - mu).conj()
    field.links = links
    assert field.plaquette == pytest.approx(before, abs=1e-14)
    np.testing.assert_array_equal(field.links, links)
    with pytest.raises(ValueError, match="size"):
        field.links = links[:2]
    with pytest.raises(AttributeError, match="no beta that can be set"):
        field.beta = 2


def test_a_field_with_sea_quarks_is_a_runs_chain_and_measures_its_own_mesons():
    theory = {"group": "su2", "size": (2, 2, 2, 4), "beta": 2, "kappa": 0.12, "csw": 1}
    options = {**theory, "hasenbusch": (0.1, 0.5), "length": 0.2}
    field = lockstep.gauge.Field(**options)
    field.update(2)
    with pytest.warns(lockstep.ResultWarning, match="equilibrium"):
        run = lockstep.gauge.run(**options, updates=2)
    assert field.digest == run.digest
    assert run.reversibility.dH < 1e-6
    assert run.history.solver_iterations.mean() == run.solver_iterations
    mesons = field.correlators(source=(1, 0, 1, 3))
    assert mesons.parameters.kappa == 0.12
    assert mesons.pion.shape == (4,)
    assert mesons.digest == lockstep.gauge.correlators(run, source=(1, 0, 1, 3)).digest


def test_a_result_keeps_its_twist_and_an_array_is_told_it():
    result = lockstep.gauge.run(group="su4", size=(2, 2, 2, 4), beta=12, twist={"xy": 1}, updates=2)
    plaquette = pytest.approx(result.history.plaquette[-1], rel=1e-13)
    assert result.links.shape == (4, 2, 2, 2, 4, 4, 4)
    assert lockstep.gauge.measure(result).plaquette == plaquette
    assert lockstep.gauge.measure(result.links, twist={"xy": 1}).plaquette == plaquette
    assert plaquette_of(result.links) != plaquette


def test_the_sf_coupling_is_k_over_the_mean_of_its_history():
    result = lockstep.gauge.run(
        size=(4, 4, 4, 4), beta=9, boundary="sf", cg=(0.9, 1), updates=6, discard=2
    )
    k = 12 * 16 * (np.sin(np.pi / 48) + np.sin(np.pi / 24))
    assert result.sf_coupling == pytest.approx(k / result.history.dS_deta[2:].mean(), rel=1e-13)


def test_the_potential_is_a_plateau_of_the_stored_loops():
    result = lockstep.gauge.run(
        size=(4, 4, 4, 4), beta=5.7, updates=4, discard=0, loops_every=1, output="run.h5"
    )
    on_axis = lockstep.open("run.h5").potential_loops[:, 0].mean(0)
    assert result.loops.potential_r == pytest.approx([1, 2**0.5, 3**0.5, 2])
    assert result.loops.potential[0] == pytest.approx(np.log(on_axis[0] / on_axis[1]), rel=1e-13)


@pytest.mark.parametrize(
    ("options", "panels"),
    [
        ({"boundary": "sf", "loops_every": 1}, 5),
        ({"loops_every": 4, "loops_multilevel": 1}, 5),
        ({"boundary": "sf", "beta": (5, 6)}, 2),
        ({"twist": "xy=1", "flow_every": 2, "beta": (5, 6)}, 2),
    ],
)
def test_the_couplings_and_the_potential_are_drawn_from_a_result(options, panels):
    result = lockstep.gauge.run(group="su2", size=(4, 4, 4, 6), updates=4, discard=0, **options)
    figure = result.plot()
    assert len(figure.axes) == panels
    assert all(axes.lines for axes in figure.axes)
