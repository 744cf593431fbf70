"""The scaling model's traffic, against what the benchmark counts."""

import argparse
import unittest

from support import load, lockstep

model = load("scripts/scaling-model")


class ScalingModel(unittest.TestCase):
    def test_its_traffic_is_what_the_benchmark_counts(self):
        for ranks in (2, 8):
            sizes = "--size 8,8,8,8 --scale 13 --columns 16 --atoms 96 --histories 40000"
            report = lockstep(f"bench --steps-only --backend cpu {sizes}", ranks=ranks)
            counted = {step["name"]: step for step in report["steps"]}
            edges = int(counted["sparse.triangles"]["step"].split()[2])
            for name, step, tolerance in (
                ("gauge.hmc", model.gauge(ranks, 1, 8), 1e-9),
                ("sparse.triangles", model.sparse(ranks, 1, edges), 0.3),
                ("potts.evaluation", model.potts(ranks, 1, 16), 1e-9),
                ("md.step", model.md(ranks, 1, 96), 0.07),
                ("inflation.run", model.inflation(ranks, 1), 0.7),
            ):
                for key in ("messages", "bytes", "collectives", "collective_bytes"):
                    with self.subTest(name=name, ranks=ranks, key=key):
                        found = counted[name][key]
                        self.assertAlmostEqual(getattr(step, key), found, delta=tolerance * found)

    def test_it_adds_what_doesnt_overlap(self):
        links = argparse.Namespace(node=8, within=100, between=1, latency=0, message=0)
        step = model.Step(work=0.25, messages=1, bytes=3e9)
        self.assertAlmostEqual(model.seconds(step, 16, 9, 1, links), 3 + 3)
        self.assertAlmostEqual(model.seconds(step, 8, 9, 1, links), 3 + 0.03)
        step.overlaps = True
        self.assertAlmostEqual(model.seconds(step, 8, 9, 1, links), 3)
