"""Steer an SU(3) field to equilibrium, and check its plaquette against plain NumPy."""

import numpy as np

import lockstep

field = lockstep.gauge.Field(size=(4, 4, 4, 8), beta=5.7, start="hot")
field.update(300)
averages = field.averages()
loops = field.loops(r_max=2, t_max=2)

# The axes are t, z, y, x, direction, row and column, so direction 0 (x) runs along axis 3.
links = field.links
u_x, u_y = links[..., 0, :, :], links[..., 1, :, :]
out, back = u_x @ np.roll(u_y, -1, axis=3), u_y @ np.roll(u_x, -1, axis=2)
in_xy_plane = np.sum(out * back.conj(), axis=(-2, -1)).real.mean() / 3

averages.plot("plaquette.png", overwrite=True)
if lockstep.rank() == 0:
    print(f"plaquette {averages.plaquette:.4f} +- {averages.plaquette_error:.4f}")
    print(f"the last links: {field.plaquette:.4f}, and {in_xy_plane:.4f} in the xy plane")
    print(f"their 2 x 2 Wilson loop: {loops.wilson_loops[1, 1]:.4f}")
