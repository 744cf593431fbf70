"""Sparse products and graph algorithms: the commands `lockstep sparse`."""

from . import _module

_module.fill(globals())
