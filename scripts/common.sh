# shellcheck shell=bash
# What the scripts share. It moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. docs/guide/building.md lists what is needed."
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

has_cuda_toolkit() { command -v nvcc >/dev/null || [[ -x /usr/local/cuda/bin/nvcc ]]; }

# Prints the compute capability of each local GPU, and fails if there is none.
local_gpus() { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null; }

# Makes the environment build/venv, with the package's dependencies and the tools that test it.
make_python_environment() {
  install_packages python3-venv python3-dev
  local wanted
  wanted=$(python3 -c 'import tomllib
with open("pyproject.toml", "rb") as file: settings = tomllib.load(file)
print(*settings["project"]["dependencies"], *settings["dependency-groups"]["test"], sep="\n")')
  [[ $wanted != "$(cat build/venv/installed 2>/dev/null)" ]] || return 0
  echo "Installing Python's packages with pip, into build/venv."
  python3 -m venv build/venv
  build/venv/bin/pip install --quiet --disable-pip-version-check --requirement <(echo "$wanted")
  echo "$wanted" >build/venv/installed
}

# Installs what is missing, configures build/ and builds the given targets.
build() {
  install_packages g++ make ninja-build cmake openmpi-bin libopenmpi-dev libhdf5-openmpi-dev zlib1g-dev \
    librandom123-dev libcli11-dev catch2 libtomlplusplus-dev libfmt-dev nlohmann-json3-dev \
    libpugixml-dev libnetcdf-mpi-dev gemmi-dev tao-pegtl-dev

  local gpus options=()
  if [[ ! -f build/CMakeCache.txt && -z ${CMAKE_GENERATOR:-} ]] && command -v ninja >/dev/null; then
    options+=(-G Ninja)
  fi
  if gpus=$(local_gpus); then
    if ! has_cuda_toolkit; then
      echo "This machine has a GPU but no CUDA toolkit (nvcc). Install one, 12 or later, to use the GPU."
    elif [[ ! -f build/CMakeCache.txt && -z ${CUDAARCHS:-} ]]; then
      options+=("-DCMAKE_CUDA_ARCHITECTURES=$(tr -d '. ' <<<"$gpus" | sort -u | paste -sd ';')")
    fi
  fi
  if [[ -f build/venv/installed ]]; then
    options+=(-DLOCKSTEP_PYTHON=ON "-DPython_EXECUTABLE=$PWD/build/venv/bin/python")
  fi
  cmake --preset "${LOCKSTEP_PRESET:-default}" -B build --log-level=WARNING "${options[@]}"
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}
