"""Fit a Potts model to an alignment with planted contacts, recover them, and use the model."""

import numpy as np

import lockstep

planted = lockstep.potts.generate(sequences=600, columns=30, pairs=5)
sequences: list[str] = planted.alignment
fit = lockstep.potts.fit(sequences, contacts=planted.contacts)
mutants = lockstep.potts.score(fit)
drawn = lockstep.potts.sample(fit, sequences=20, sweeps=50)

fit.plot("contacts.png", overwrite=True)
if lockstep.rank() == 0:
    print(f"planted: {planted.contacts.tolist()}")
    for i, j, score in zip(fit.ranked.i[:5], fit.ranked.j[:5], fit.ranked.score, strict=False):
        coupling = fit.couplings[i - 1, j - 1]
        a, b = np.unravel_index(coupling.argmax(), coupling.shape)
        print(f"columns {i} and {j}: score {score:.2f}, favouring {fit.states[a]}{fit.states[b]}")
    print(f"the most harmful substitution: {mutants.names[mutants.energy_changes.argmin()]}")
    print(f"the likeliest of 20 samples: {drawn.alignment[drawn.energies.argmax()]}")
