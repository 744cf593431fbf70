"""Potts models and contact prediction: the commands `lockstep potts`."""

from . import _module

_module.fill(globals())
