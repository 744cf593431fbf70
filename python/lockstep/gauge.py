"""Lattice gauge theory: the commands `lockstep gauge`, and a `Field` to steer."""

from . import _module

_module.fill(globals())
