"""Type a potential of two fields, and find how often the curvature perturbation exceeds 1."""

import math

import lockstep

passage = lockstep.inflation.passage(
    potential="m**2 * (phi**2 + 4 * chi**2) / 2",
    constants={"m": 0.12},
    fields=["phi", "chi"],
    phi0=[3, 3],
    tail=1e-8,
    bins=20,
    runs=4000,
)
gaussian = math.erfc(1 / math.sqrt(2 * passage.variance)) / 2

passage.plot("curvature.png", overwrite=True)
if lockstep.rank() == 0:
    probability, error = passage.threshold_probability, passage.threshold_probability_error
    print(f"P(zeta > 1) is {probability:.2e} +- {error:.0e}, and {gaussian:.2e} for a Gaussian")
