/// Compiles with NVRTC, and loads and launches the code through the driver.
#include "exec/device/runtime_kernel.hpp"

#include "lockstep/error.hpp"

#if LOCKSTEP_WITH_CUDA && __has_include(<nvrtc.h>)

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <array>
#include <vector>

namespace lockstep::exec {
namespace {

/// Returns a function of a library, with the type that its header declares.
#define LOCKSTEP_SYMBOL(library, name) symbol_of<decltype(&(name))>(library, #name)

template <class Function>
Function symbol_of(void* library, const char* name) {
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) {
    throw Error(fmt::format("CUDA's libraries lack the function {}", name));
  }
  return reinterpret_cast<Function>(symbol);
}

/// The library stays loaded for the life of the process.
void* load_nvrtc() {
  const std::string name = fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000);
  if (void* library = dlopen(name.c_str(), RTLD_NOW)) {
    return library;
  }
  // NVRTC opens its built-in functions by their bare name, which finds them once they are loaded.
  const std::string built_ins =
      fmt::format("{}/libnvrtc-builtins.so.{}.{}", LOCKSTEP_CUDA_LIBRARIES, CUDART_VERSION / 1000,
                  CUDART_VERSION % 1000 / 10);
  dlopen(built_ins.c_str(), RTLD_NOW);
  if (void* library =
          dlopen(fmt::format("{}/{}", LOCKSTEP_CUDA_LIBRARIES, name).c_str(), RTLD_NOW)) {
    return library;
  }
  throw InputError(fmt::format(
      "on a GPU, typed formulas are compiled by NVRTC, but {} was not found; load the CUDA "
      "toolkit, put its folder in LD_LIBRARY_PATH, or give --backend cpu",
      name));
}

int capability_of(const Device& device) {
  int major = 0;
  int minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device.ordinal());
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device.ordinal());
  return 10 * major + minor;
}

}  // namespace

std::string compile_cuda(const std::string& source, int capability) {
  void* nvrtc = load_nvrtc();
  nvrtcProgram program = nullptr;
  LOCKSTEP_SYMBOL(nvrtc, nvrtcCreateProgram)
  (&program, source.c_str(), "typed.cu", 0, nullptr, nullptr);
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, LOCKSTEP_SYMBOL(nvrtc, nvrtcDestroyProgram));
  const std::string architecture = fmt::format("--gpu-architecture=sm_{}", capability);
  const std::array options{architecture.c_str(), "--std=c++20", "--fmad=false", "-default-device"};
  const nvrtcResult status =
      LOCKSTEP_SYMBOL(nvrtc, nvrtcCompileProgram)(program, options.size(), options.data());
  std::size_t size = 0;
  if (status != NVRTC_SUCCESS) {
    LOCKSTEP_SYMBOL(nvrtc, nvrtcGetProgramLogSize)(program, &size);
    std::string log(size + 1, '\0');
    LOCKSTEP_SYMBOL(nvrtc, nvrtcGetProgramLog)(program, log.data());
    throw Error(fmt::format("NVRTC could not compile a kernel: {}: {}",
                            LOCKSTEP_SYMBOL(nvrtc, nvrtcGetErrorString)(status), log.data()));
  }
  LOCKSTEP_SYMBOL(nvrtc, nvrtcGetCUBINSize)(program, &size);
  std::string code(size, '\0');
  LOCKSTEP_SYMBOL(nvrtc, nvrtcGetCUBIN)(program, code.data());
  return code;
}

class RuntimeKernel::Module {
 public:
  Module(Device& device, const std::string& source) : device_(&device) {
    const std::string code = compile_cuda(source, capability_of(device));
    check(LOCKSTEP_SYMBOL(driver_, cuModuleLoadData)(&module_, code.data()), "load");
    check(LOCKSTEP_SYMBOL(driver_, cuModuleGetFunction)(&function_, module_, "kernel"), "find");
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() { unload_(module_); }

  void launch(Grid grid, std::initializer_list<const void*> arguments) const {
    std::vector<void*> pointers;
    for (const void* argument : arguments) {
      pointers.push_back(const_cast<void*>(argument));  // NOLINT(*-const-cast): CUDA only reads.
    }
    check(
        launch_(function_, static_cast<unsigned>(grid.blocks), 1, 1, grid.threads, 1, 1, 0,
                static_cast<CUstream>(device_->native(Stream::compute)), pointers.data(), nullptr),
        "launch");
  }

 private:
  void check(CUresult status, const char* action) const {
    if (status != CUDA_SUCCESS) {
      const char* reason = "";
      LOCKSTEP_SYMBOL(driver_, cuGetErrorString)(status, &reason);
      throw Error(
          fmt::format("CUDA could not {} a kernel that NVRTC compiled: {}", action, reason));
    }
  }

  Device* device_;
  void* driver_ = dlopen("libcuda.so.1", RTLD_NOW);
  decltype(&cuLaunchKernel) launch_ = LOCKSTEP_SYMBOL(driver_, cuLaunchKernel);
  decltype(&cuModuleUnload) unload_ = LOCKSTEP_SYMBOL(driver_, cuModuleUnload);
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
};

#undef LOCKSTEP_SYMBOL

RuntimeKernel::RuntimeKernel(Device& device, const std::string& source)
    : module_(std::make_shared<const Module>(device, source)) {}

void RuntimeKernel::launch(Grid grid, std::initializer_list<const void*> arguments) const {
  if (grid.blocks > 0) {
    module_->launch(grid, arguments);
  }
}

}  // namespace lockstep::exec

#else

namespace lockstep::exec {

std::string compile_cuda(const std::string& /*source*/, int /*capability*/) {
  throw InputError(
      "on a GPU, typed formulas are compiled by NVRTC, but this build found no nvrtc.h; install "
      "the whole CUDA toolkit and build again, or give --backend cpu");
}

RuntimeKernel::RuntimeKernel(Device& /*device*/, const std::string& source) {
  compile_cuda(source, 0);
}

void RuntimeKernel::launch(Grid /*grid*/, std::initializer_list<const void*> /*arguments*/) const {}

}  // namespace lockstep::exec

#endif
