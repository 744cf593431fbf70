"""The comparison with OpenMM, on the CPU."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import ROOT, command


def compare(folder):
    script = ROOT / "scripts/compare-openmm"
    program = os.environ["LOCKSTEP_TEST_PROGRAM"]
    options = ["--lockstep", program, "--backend", "cpu", "--seconds", "0.05"]
    command = [sys.executable, script, *options, folder]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class CompareOpenMM(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copy(ROOT / "inputs/md/glycol.xml", self.folder / "system.xml")

    def test_it_names_a_missing_file(self):
        done = compare(self.folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn("holds no state.xml", done.stderr)

    @unittest.skipUnless(importlib.util.find_spec("openmm"), "OpenMM is not installed")
    def test_both_codes_run_the_same_system(self):
        command("md minimize system.xml {inputs}/md/glycol.pdb --state state.xml", self.folder)
        done = compare(self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        ours, theirs, ratio, difference = map(float, done.stdout.split("|")[-5:-1])
        self.assertAlmostEqual(ratio, ours / theirs, delta=0.01 * ratio + 0.01)
        self.assertLess(difference, 1e-4)
