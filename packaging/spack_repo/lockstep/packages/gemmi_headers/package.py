"""The headers of gemmi, whose CIF parser needs no library."""

from spack.package import install_tree, license, version
from spack_repo.builtin.build_systems.generic import Package


class GemmiHeaders(Package):
    """The headers of gemmi, a library for structural biology."""

    git = "https://github.com/project-gemmi/gemmi.git"

    license("MPL-2.0")

    version("0.7.5", tag="v0.7.5")

    def install(self, spec, prefix):
        install_tree("include", prefix.include)
