"""Masked sparse products and graph measures: the commands `lockstep sparse`."""

from . import _module

_module.fill(globals())
