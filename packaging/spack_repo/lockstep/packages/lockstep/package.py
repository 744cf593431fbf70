"""Lockstep's recipe for Spack 1.0 or later. See docs/guide/clusters.md."""

from pathlib import Path

from spack.package import conflicts, depends_on, extends, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Lockstep(CMakePackage, CudaPackage):
    """Simulations that give the same bits on any number of GPUs: lattice gauge theory, masked
    sparse products, Potts models, molecular dynamics and stochastic inflation."""

    # The source is the checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT")

    version("main", branch="main")

    # Unless these are sticky, Spack may settle a conflict by leaving out the GPU or NCCL.
    variant("cuda", default=True, sticky=True, description="Build the CUDA back end")
    variant("nccl", default=True, sticky=True, when="+cuda", description="Build the NCCL transport")
    variant("python", default=False, description="Build the Python package")

    requires("platform=linux", msg="Lockstep runs only on Linux")
    conflicts("%gcc@:11", msg="Lockstep needs GCC 12 or later")
    conflicts(
        "cuda_arch=none",
        when="+cuda",
        msg="Name your GPUs, as in cuda_arch=80,90 for the A100 and H100, or give ~cuda",
    )

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    # Spack builds CLI11 2.3 and later as a library, which Lockstep's installed CMake files don't
    # link. Version 2.1 is only headers, and CMake 4 can't configure it.
    depends_on("cli11@2.1", type="build")
    depends_on("cmake@3.25:3", type="build")

    depends_on("mpi")
    depends_on("hdf5@1.10.2: +mpi")
    depends_on("iconv")
    depends_on("zlib-api")
    depends_on("random123")
    depends_on("fmt@9: +pic")
    depends_on("nlohmann-json@3.9:")
    depends_on("pugixml@1.11: +pic")
    depends_on("netcdf-c +mpi")
    depends_on("gemmi-headers", type="build")
    depends_on("tomlplusplus@3:")

    depends_on("cuda@12:", when="+cuda")
    depends_on("nccl@2.17:", when="+nccl")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"nccl cuda_arch={arch}", when=f"+nccl cuda_arch={arch}")

    extends("python", when="+python")
    depends_on("python@3.11:", type=("build", "link", "run"), when="+python")
    depends_on("py-nanobind@2.10:3", type="build", when="+python")
    for library in ("numpy@1.24:", "scipy@1.10:", "h5py@3.7:", "matplotlib@3.6:", "networkx@2.8:"):
        depends_on(f"py-{library}", type=("build", "run"), when="+python")

    def cmake_args(self):
        spec = self.spec
        settings = {
            "LOCKSTEP_CUDA": spec.satisfies("+cuda"),
            "LOCKSTEP_NCCL": spec.satisfies("+nccl"),
            "LOCKSTEP_PYTHON": spec.satisfies("+python"),
            "LOCKSTEP_TESTS": False,
            "LOCKSTEP_CCACHE": False,
            "CMAKE_UNITY_BUILD": True,
            "MPI_CXX_COMPILER": spec["mpi"].mpicxx,
            "HDF5_ROOT": spec["hdf5"].prefix,
        }
        if spec.satisfies("+cuda"):
            settings["CMAKE_CUDA_COMPILER"] = spec["cuda"].prefix.bin.nvcc
            settings["CMAKE_CUDA_ARCHITECTURES"] = spec.variants["cuda_arch"].value
        if spec.satisfies("+nccl"):
            settings["NCCL_ROOT"] = spec["nccl"].prefix
        # For +python, Spack itself gives Python_EXECUTABLE.
        return [self.define(name, value) for name, value in settings.items()]
