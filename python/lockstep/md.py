"""Molecular dynamics: the commands `lockstep md`, and `Dynamics` to steer."""

from . import _module

_module.fill(globals())
