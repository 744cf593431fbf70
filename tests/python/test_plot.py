"""What lockstep-plot draws, against the program's own reports."""

import contextlib
import io
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
from support import ROOT, command

from lockstep.plot import files as plot
from lockstep.plot.program import main

GLYCOL = "{inputs}/md/glycol.xml {inputs}/md/glycol.pdb"


def labels(axes):
    return " ".join(axes.get_legend_handles_labels()[1])


class Plot(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.run_file = self.folder / "run.h5"

    def draw(self, words):
        report = command(f"{words} --output run.h5", self.folder)
        return report, plot.draw(self.run_file).axes

    def refusal(self, *arguments):
        with contextlib.redirect_stderr(io.StringIO()) as message:
            self.assertEqual(main([str(argument) for argument in arguments]), 2)
        return message.getvalue()

    def test_a_gauge_run_shows_its_plaquette_and_flow(self):
        report, (history, flow, *_) = self.draw(
            "gauge run --size 4,4,4,4 --beta 5.7 --updates 40 --discard 10 --flow-every 5 "
            "--flow-until 0.5 --flow-step 0.1 --loops-every 5"
        )
        self.assertAlmostEqual(history.lines[0].get_ydata()[10:].mean(), report["plaquette"], 12)
        error = float(labels(history).split("±")[1])
        self.assertAlmostEqual(error / report["plaquette_error"], 1, delta=0.05)
        t, energy = (np.array(report["flow"][key]) for key in ("t", "energy"))
        np.testing.assert_allclose(flow.lines[0].get_ydata(), t**2 * energy, rtol=1e-12)

    def test_loops_show_their_plateaus_their_potential_and_the_correlator(self):
        report, (_, _, plateaus, potential, correlator) = self.draw(
            "gauge run --group su2 --size 8,8,8 --beta 5 --updates 40 --discard 10 --loops-every 2 "
            "--loops-multilevel 2"
        )
        loops = report["loops"]
        on_axis = np.array(loops["potential_separations"])[:, 1] == 0
        self.assertEqual(list(plateaus.lines[0].get_ydata()), loops["effective_potential"][0])
        np.testing.assert_array_equal(
            potential.lines[0].get_ydata(), np.array(loops["potential"])[on_axis]
        )
        self.assertIn(f"{loops['string_tension']:.4f}", labels(potential))
        self.assertAlmostEqual(
            correlator.lines[0].get_ydata()[0], loops["polyakov_correlator"][0], 12
        )

    def test_the_couplings_are_shown(self):
        words = "gauge run --group su2 --size 4,4,4,4 --updates 12 --discard 2 --overwrite"
        report, (_, slope) = self.draw(f"{words} --boundary sf --beta 5")
        self.assertAlmostEqual(slope.lines[1].get_ydata()[0], report["dS_deta"], 10)
        report, (_, flow) = self.draw(f"{words} --twist xy=1 --beta 8 --flow-every 4")
        self.assertIn(f"{report['flow']['coupling']:.4f}", labels(flow))
        report, (_, scan) = self.draw(f"{words} --boundary sf --beta 5,6")
        couplings = [ensemble["sf_coupling"] for ensemble in report["ensembles"]]
        self.assertEqual(list(scan.lines[0].get_ydata()), couplings)

    def test_correlators_show_their_means_and_the_fitted_mass(self):
        chain = "--group su2 --size 2,2,2,8 --beta 2 --updates 10 --save-every 1 --output kept.h5"
        command(f"gauge run {chain}", self.folder)
        files = " ".join(sorted(path.name for path in self.folder.glob("kept.0*.h5")))
        report, (decay, masses) = self.draw(f"gauge correlators {files} --kappa 0.12 --discard 2")
        np.testing.assert_allclose(decay.lines[0].get_ydata(), report["pion"], rtol=1e-12)
        np.testing.assert_allclose(decay.lines[1].get_ydata(), report["rho"], rtol=1e-12)
        self.assertEqual(masses.lines[0].get_ydata()[0], report["pion_mass"])

    def test_a_gauge_picture_averages_what_the_program_did(self):
        report, (history, flow) = self.draw(
            "gauge run --size 4,4,4,4 --group su2 --beta 1.9 --updates 40 --flow-every 1 "
            "--flow-step 0.1 --flow-reference 0.05"
        )
        self.assertGreater(report["discarded"], 0)
        self.assertAlmostEqual(history.lines[1].get_ydata()[0], report["plaquette"], 12)
        t, energy = (np.array(report["flow"][key]) for key in ("t", "energy"))
        np.testing.assert_allclose(flow.lines[0].get_ydata(), t**2 * energy, rtol=1e-12)

    def test_a_graph_shows_its_degrees_and_trusses(self):
        # A clique of five, one of four, and a lone edge.
        cliques = (range(5), range(5, 9), (9, 2**40))
        edges = (pair for clique in cliques for pair in itertools.combinations(clique, 2))
        (self.folder / "edges").write_text("".join(f"{u} {v}\n" for u, v in edges))
        _, (degrees, _, trusses) = self.draw("sparse truss edges -k 2 --profile")
        self.assertEqual(degrees.lines[0].get_xydata().tolist(), [[1, 2], [3, 4], [4, 5]])
        self.assertEqual(
            trusses.lines[0].get_xydata().tolist(), [[2, 17], [3, 16], [4, 16], [5, 10]]
        )

    def test_the_contact_map_is_darkest_at_planted_pairs(self):
        _, axes = self.draw("potts fit {inputs}/potts/planted.aln scores.mat -n 10")
        image = axes[0].images[0].get_array().filled(-np.inf)
        best = sorted(np.add(np.unravel_index(image.argmax(), image.shape), 1))
        planted = np.loadtxt(ROOT / "inputs/potts/planted.contacts", usecols=(0, 1))
        self.assertIn(best, planted.tolist())

    def test_md_shows_its_energies(self):
        report, axes = self.draw(f"md run {GLYCOL} --steps 200 --report-every 10")
        self.assertEqual(axes[0].lines[0].get_ydata()[-1], report["total"])
        self.run_file.unlink()
        report, (axes,) = self.draw(f"md minimize {GLYCOL} --steps 20")
        self.assertAlmostEqual(axes.lines[0].get_ydata()[-1], report["total"], 2)

    def test_a_set_shows_each_replica_and_their_mean(self):
        words = "gauge run --size 8,8 --group u1 --updates 60 --overwrite"
        report, (histories, means) = self.draw(f"{words} --beta 2 --replicas 3")
        self.assertEqual(len(histories.lines), 3)
        expected = [replica["plaquette"] for replica in report["replicas"]]
        np.testing.assert_allclose(means.lines[0].get_ydata().astype(float), expected, rtol=1e-12)
        self.assertEqual(means.lines[-1].get_ydata()[0], report["plaquette"])

        report, (scan, _, flows) = self.draw(f"{words} --beta 3,2 --flow-every 10 --flow-until 1")
        expected = [[one["beta"], one["plaquette"]] for one in reversed(report["ensembles"])]
        self.assertEqual(scan.containers[-1].lines[0].get_xydata().tolist(), expected)
        flow = report["ensembles"][0]["flow"]
        np.testing.assert_allclose(
            flows.lines[0].get_ydata(), np.square(flow["t"]) * flow["energy"]
        )

        report, axes = self.draw(
            f"md run {GLYCOL} --steps 200 --replicas 2 --discard 0 --overwrite"
        )
        expected = [replica["potential"] for replica in report["replicas"]]
        np.testing.assert_allclose(axes[1].lines[0].get_ydata().astype(float), expected, rtol=1e-12)

    def test_an_exchange_shows_its_walk_and_its_acceptances(self):
        report, (walk, pairs, mosaic, _) = self.draw(
            f"md run {GLYCOL} --steps 300 --temperatures 300,330,360 --exchange-every 10 "
            "--report-every 10"
        )
        np.testing.assert_allclose(
            [bar.get_height() for bar in pairs.patches], report["acceptance"]
        )
        replica_at = mosaic.images[0].get_array()
        self.assertEqual(list(replica_at[:, 0]), [0, 1, 2])
        np.testing.assert_array_equal(walk.lines[0].get_ydata(), replica_at.argmin(axis=0))
        self.assertEqual(set(walk.lines[0].get_ydata()), {0, 1, 2})

    def test_a_list_shows_its_contact_maps(self):
        (self.folder / "list").write_text(f"{ROOT}/inputs/potts/planted.aln\n")
        _, (descent, contacts, _) = self.draw("potts fit --list list -n 3")
        self.assertEqual(len(descent.lines[0].get_ydata()), 4)
        self.assertEqual(contacts.get_title(), "planted")

    def test_a_set_that_has_stopped_can_be_drawn(self):
        self.draw("gauge run --size 4,4 --replicas 3 --max-time 0.001s")
        self.assertIn("3 replicas; unfinished", plot.draw(self.run_file).texts[0].get_text())

    def test_inflation_shows_its_paths_and_densities(self):
        report, (paths, _) = self.draw("inflation run --histories 5000 --steps 32")
        self.assertEqual(paths.lines[0].get_ydata().tolist(), report["mean"])
        self.run_file.unlink()
        report, (paths, _) = self.draw("inflation run --histories 5000 --steps 32 --guided=false")
        self.assertIsNone(report["weighted_mean"][-1])
        self.assertTrue(np.isnan(paths.lines[1].get_ydata()[-1]))
        self.assertEqual(paths.lines[-1].get_label(), "no reliable weighted mean")
        self.run_file.unlink()
        report, (axes, _) = self.draw("inflation passage --plain --runs 3000")
        self.assertIn(np.nanmax(axes.lines[0].get_ydata()), report["density"])

    def test_a_stored_weighted_mean_that_is_unreliable_is_not_drawn(self):
        folder = ROOT / "tests/files/7ee8327/inflation"
        figures = {path.name: plot.draw(path) for path in folder.glob("*.h5")}
        drawn = figures["plain.h5"].axes[0].lines[1].get_ydata()
        self.assertEqual(np.isnan(drawn).tolist(), [False, True])

    def test_stored_files_and_early_checkpoints_can_be_drawn(self):
        command("gauge run --size 2,2 --updates 0 --output empty.h5", self.folder)
        for name, words in (
            ("potts", "potts fit {inputs}/potts/planted.aln s.mat"),
            ("histories", "inflation run --histories 1e5 --steps 16 --checkpoint-every 1"),
            ("passages", "inflation passage --plain --checkpoint-every 1"),
        ):
            report = command(f"{words} --max-time 0.001s --output {name}.h5", self.folder)
            self.assertIn("stopped", report)
        stored = (ROOT / "tests/files").glob("*.h5")
        for path in [*self.folder.glob("*.h5"), *stored]:
            with self.subTest(path.name):
                self.assertIn(path.name, plot.draw(path).texts[0].get_text())
        self.assertIn("unfinished", plot.draw(self.folder / "histories.h5").texts[0].get_text())

    def test_the_command_writes_a_picture_once(self):
        path = self.folder / "$odd_{name$.h5"
        shutil.copy(ROOT / "tests/files/run-v1.h5", path)
        program = Path(os.environ["LOCKSTEP_TEST_PROGRAM"]).with_name("lockstep-plot")
        subprocess.run([sys.executable, "-I", program, path], check=True, capture_output=True)
        self.assertEqual(path.with_suffix(".png").read_bytes()[:4], b"\x89PNG")
        self.assertIn("--overwrite", self.refusal(path))
        self.assertIn("unknown picture format", self.refusal(path, "-o", path))

    def test_bad_files_are_refused_by_cause(self):
        self.assertIn("no such file", self.refusal(self.run_file))
        whole = (ROOT / "tests/files/run-v1.h5").read_bytes()
        for content, cause in ((b"beta = 6", "not an HDF5"), (whole[:3000], "damaged")):
            self.run_file.write_bytes(content)
            self.assertIn(cause, self.refusal(self.run_file))
        self.run_file.write_bytes(whole)
        with h5py.File(self.run_file, "r+") as file:
            file.attrs["format_version"] = 99
        self.assertIn("format version 99", self.refusal(self.run_file))
        self.assertEqual(list(self.folder.iterdir()), [self.run_file])
