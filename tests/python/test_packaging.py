"""The Spack recipe and the Apptainer definition keep up with the build. Neither tool is needed."""

import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

ROOT = Path(__file__).resolve().parents[2]
RECIPE = ROOT / "packaging/spack_repo/lockstep/packages/lockstep/package.py"
DEFINITION = (ROOT / "packaging/lockstep.def").read_text().replace("\\\n", " ")
CMAKE = "".join(path.read_text() for path in [ROOT / "CMakeLists.txt", *ROOT.glob("cmake/*.cmake")])
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())

# Spack's names for CMake's packages, where lower case doesn't give them.
SPACK_NAMES = {
    "CUDAToolkit": "cuda",
    "ZLIB": "zlib-api",
    "nlohmann_json": "nlohmann-json",
    "NetCDF": "netcdf-c",
    "Gemmi": "gemmi-headers",
}


def load_recipe():
    """The recipe's class, and the specs that it depends on, under a mock of Spack."""

    class CMakePackage:
        def define(self, name, value):
            return name, value

    class CudaPackage:
        cuda_arch_values = ("80", "90")

    directives = mock.Mock()
    modules = {
        "spack.package": directives,
        "spack_repo.builtin.build_systems.cmake": SimpleNamespace(CMakePackage=CMakePackage),
        "spack_repo.builtin.build_systems.cuda": SimpleNamespace(CudaPackage=CudaPackage),
    }
    with mock.patch.dict(sys.modules, modules):
        recipe = runpy.run_path(str(RECIPE))["Lockstep"]
    return recipe, [call.args[0] for call in directives.depends_on.call_args_list]


def cmake_settings(variants):
    package = load_recipe()[0]()
    package.spec = mock.MagicMock(satisfies=variants.split().__contains__)
    return dict(package.cmake_args())


def oldest_versions(specs):
    """The oldest version of each package that any of the specs names, or () if none does."""
    oldest = {}
    for spec in specs:
        name, version = re.match(r"([\w-]+)(?:@|\s*>=\s*)?([\d.]*)", spec).groups()
        numbers = tuple(int(number) for number in version.split(".") if number)
        oldest[name] = min(filter(None, (numbers, oldest.get(name))), default=())
    return oldest


def python_requirements():
    tools = [tool for tool in PROJECT["build-system"]["requires"] if tool.startswith("nanobind")]
    return tools + PROJECT["project"]["dependencies"]


def test_recipe_fetches_this_checkout():
    assert load_recipe()[0].git == ROOT.as_uri()


@pytest.mark.parametrize("variants", ["", "+cuda", "+cuda +nccl", "+python"])
def test_variants_leave_nothing_to_detection(variants):
    settings = cmake_settings(variants)
    for name in ("cuda", "nccl", "python"):
        assert settings[f"LOCKSTEP_{name.upper()}"] is (f"+{name}" in variants)
    assert ("CMAKE_CUDA_ARCHITECTURES" in settings) == ("+cuda" in variants)


def test_cmake_options_exist():
    declared = set(re.findall(r"(?:option\(|set\((?=[^)]* CACHE ))(LOCKSTEP_\w+)", CMAKE))
    used = {name for name in cmake_settings("+cuda +nccl +python") if name.startswith("LOCKSTEP_")}
    used |= set(re.findall(r"-D(LOCKSTEP_\w+)", DEFINITION))
    assert used - declared == set()


def test_recipe_has_every_dependency():
    finders = "".join(
        (ROOT / f"cmake/{name}.cmake").read_text() for name in ("Cuda", "Dependencies")
    )
    needed = [
        f"{SPACK_NAMES.get(name, name.lower())}@{version}"
        for name, version in re.findall(r"find_package\((\w+) ?([\d.]*)", finders)
    ]
    needed += ["cmake@" + re.search(r"cmake_minimum_required\(VERSION ([\d.]+)", CMAKE)[1]]
    needed += ["python" + PROJECT["project"]["requires-python"]]
    needed += [f"py-{requirement}" for requirement in python_requirements()]
    needed = oldest_versions(needed)
    del needed["openmp"]  # The compiler brings it.
    needed["zlib-api"] = ()  # A virtual package has no versions.

    offered = oldest_versions(load_recipe()[1])
    assert needed.keys() - offered.keys() == set()
    assert {name: version for name, version in needed.items() if offered[name] < version} == {}


def test_definition_installs_what_the_scripts_do():
    scripts = (ROOT / "scripts/common.sh").read_text().replace("\\\n", " ")
    needed = set(re.search(r"install_packages (g\+\+ .*)", scripts)[1].split()) - {"catch2"}
    needed |= oldest_versions(python_requirements()).keys()
    installs = " ".join(re.findall(r"(?:apt-get|pip) install (.*)", DEFINITION))
    assert needed - set(re.findall(r"[\w+-]+", installs)) == set()


def test_definition_copies_the_sources():
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    sources = {Path(path).parts[0] for path in tracked if not path.startswith(".")}
    sources -= {"CMakePresets.json", "packaging", "tests"}
    assert set(re.findall(r"^ +(\S+) /opt/source/$", DEFINITION, re.MULTILINE)) == sources
