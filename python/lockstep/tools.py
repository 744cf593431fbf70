"""The commands of one word, such as `lockstep info`. The package has them at its top level too."""

from . import _module

_module.fill(globals())
