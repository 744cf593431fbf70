"""Stochastic inflation: the commands `lockstep inflation`."""

from . import _module

_module.fill(globals())
