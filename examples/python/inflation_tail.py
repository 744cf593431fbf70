"""Sample the e-folds in a flat quantum well, and compare the tail's decay with the exact rate."""

import numpy as np

import lockstep

mu = 1.0
passage = lockstep.inflation.passage(model="flat-well", mu=mu, runs=5000)
tail = passage.reliable & (passage.efolds > 2)
rate = -np.polyfit(passage.efolds[tail], np.log(passage.density[tail]), 1)[0]

passage.plot("efolds.png", overwrite=True)
if lockstep.rank() == 0:
    print(f"mean e-folds {passage.mean:.3f} +- {passage.mean_error:.3f}, exactly {mu**2 / 2}")
    print(f"the tail decays at the rate {rate:.3f}, exactly {(np.pi / 2 / mu) ** 2:.3f}")
