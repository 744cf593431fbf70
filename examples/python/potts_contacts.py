"""Fit a Potts model to an alignment with planted contacts, and recover them."""

import numpy as np

import lockstep

planted = lockstep.potts.generate(sequences=600, columns=30, pairs=5)
sequences: list[str] = planted.alignment
fit = lockstep.potts.fit(sequences, contacts=planted.contacts)

fit.plot("contacts.png", overwrite=True)
if lockstep.rank() == 0:
    print(f"planted: {planted.contacts.tolist()}")
    for i, j, score in zip(fit.ranked.i[:5], fit.ranked.j[:5], fit.ranked.score, strict=False):
        coupling = fit.couplings[i - 1, j - 1]
        a, b = np.unravel_index(coupling.argmax(), coupling.shape)
        print(f"columns {i} and {j}: score {score:.2f}, favouring {fit.states[a]}{fit.states[b]}")
