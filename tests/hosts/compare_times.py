#!/usr/bin/env python3
"""Compare the steps' times on four ranks, whose hosts have slow links, with the scaling model's.

Usage: compare_times.py ALONE.json MEASURED.json BYTES_A_SECOND RANKS_A_HOST PROGRAM SIZE_OPTIONS...
"""

import json
import runpy
import sys
from pathlib import Path

# A full Ethernet frame carries this share of payload.
PAYLOAD = 1448 / 1514
# The model leaves out acknowledgements, and the waits of four ranks that may share two cores.
BOUNDS = (0.75, 1.35)


def main(
    alone_file: str, measured_file: str, link_bytes: str, host_ranks: str, program: str, *sizes: str
) -> int:
    model = runpy.run_path(str(Path(__file__).resolve().parents[2] / "scripts/scaling-model"))
    machine = model["Machine"](
        within=2, between=1e-9 * PAYLOAD * float(link_bytes) / int(host_ranks), latency=100
    )
    alone = model["step_seconds"](alone_file)
    job = f"--ranks 4 --backend cpu --node-ranks {host_ranks} {' '.join(sizes)}"
    ratios = []
    for step in json.loads(Path(measured_file).read_bytes())["steps"]:
        words = f"{step['name']} {job}"
        # The kernels' weights are a GPU's, so the small time of computing is taken from one rank.
        ms = 1e3 * (
            model["simulate"](model["dry_run"](program, words), 0, machine) + alone[step["name"]]
        )
        print(f"{step['name']}: {step['time_ms']:.1f} ms measured, {ms:.1f} ms modelled")
        ratios.append(step["time_ms"] / ms)
    return 0 if BOUNDS[0] <= min(ratios) and max(ratios) <= BOUNDS[1] else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
