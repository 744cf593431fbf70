/// Converts between tensors and nanobind's arrays.
#include "tensors.hpp"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lockstep/error.hpp"
#include "runtime.hpp"

namespace lockstep::python {
namespace {

nb::dlpack::dtype dtype_of(io::Element element) {
  using enum nb::dlpack::dtype_code;
  constexpr std::array kCodes{Bool, Int, Int, Float, Float, Complex, Complex};
  return {.code = static_cast<std::uint8_t>(kCodes.at(static_cast<int>(element))),
          .bits = static_cast<std::uint8_t>(8 * io::bytes_of(element)),
          .lanes = 1};
}

io::Element element_of(nb::dlpack::dtype dtype) {
  for (int number = 0; number <= static_cast<int>(io::Element::complex128); ++number) {
    if (const auto element = static_cast<io::Element>(number); dtype_of(element) == dtype) {
      return element;
    }
  }
  throw InputError(
      "an array's type must be bool, int32, int64, float32, float64, complex64 or complex128");
}

/// Returns a Python object that keeps a tensor's memory alive.
nb::capsule keeper_of(const io::Tensor& tensor, exec::Device& device) {
  auto token = std::make_unique<std::uint64_t>(
      Runtime::instance().hold(tensor.owner, tensor.is_on_gpu ? &device : nullptr));
  return {token.release(), [](void* held) noexcept {
            const std::unique_ptr<std::uint64_t> own(static_cast<std::uint64_t*>(held));
            Runtime::instance().release(*own);
          }};
}

template <class Framework>
nb::object array_of(const io::Tensor& tensor, nb::handle keeper, int gpu) {
  const std::vector<std::size_t> shape(tensor.shape.begin(), tensor.shape.end());
  return nb::ndarray<Framework>(const_cast<void*>(tensor.values), shape.size(), shape.data(),
                                keeper, nullptr, dtype_of(tensor.element),
                                tensor.is_on_gpu ? nb::device::cuda::value : nb::device::cpu::value,
                                gpu)
      .cast(nb::rv_policy::reference);
}

/// A tensor in a GPU's memory.
struct GpuTensor {
  io::Tensor tensor;  ///< It has no owner, as `keeper` holds the memory.
  exec::Device* device;
  nb::capsule keeper;

  [[nodiscard]] nb::object download() const {
    io::Tensor copy;
    Runtime::instance().run([&] {
      device->take_over();
      copy = tensor.on_host(*device);
    });
    return lend(copy, *device);
  }
};

}  // namespace

io::Tensor Borrowed::tensor(nb::handle array) {
  auto& borrowed = arrays_.emplace_back();
  if (!nb::try_cast(array, borrowed)) {
    throw InputError("an array must be contiguous, and support DLPack or the buffer protocol");
  }
  const int place = borrowed.device_type();
  const bool is_on_gpu =
      place == nb::device::cuda::value || place == nb::device::cuda_managed::value;
  if (!is_on_gpu && place != nb::device::cpu::value && place != nb::device::cuda_host::value) {
    throw InputError("an array must be on the host or on a CUDA device");
  }
  if (is_on_gpu) {
    gpus_.insert(borrowed.device_id());
  }
  return {.element = element_of(borrowed.dtype()),
          .shape = {borrowed.shape_ptr(), borrowed.shape_ptr() + borrowed.ndim()},
          .values = borrowed.data(),
          .is_on_gpu = is_on_gpu};
}

io::Data Borrowed::data(nb::handle parts) {
  io::Data data{nb::cast<std::string>(parts[0])};
  for (const auto [name, array] : nb::cast<nb::dict>(parts[1])) {
    data.arrays[nb::cast<std::string>(name)] = tensor(array);
  }
  for (const auto [name, text] : nb::cast<nb::dict>(parts[2])) {
    data.texts[nb::cast<std::string>(name)] = text_of(text);
  }
  return data;
}

nb::object lend(const io::Tensor& tensor, exec::Device& device) {
  nb::capsule keeper = keeper_of(tensor, device);
  if (!tensor.is_on_gpu) {
    return array_of<nb::numpy>(tensor, keeper, 0);
  }
  GpuTensor lent{tensor, &device, std::move(keeper)};
  lent.tensor.owner = nullptr;
  return nb::cast(std::move(lent));
}

nb::tuple lend(const io::Data& data, exec::Device& device) {
  const nb::dict arrays;
  const nb::dict texts;
  for (const auto& [name, tensor] : data.arrays) {
    arrays[name.c_str()] = lend(tensor, device);
  }
  for (const auto& [name, text] : data.texts) {
    texts[name.c_str()] = bytes_of(text);
  }
  return nb::make_tuple(data.kind, arrays, texts);
}

std::string text_of(nb::handle bytes) {
  const auto text = nb::cast<nb::bytes>(bytes);
  return {text.c_str(), text.size()};
}

nb::bytes bytes_of(const std::string& text) { return nb::bytes(text.data(), text.size()); }

void bind_tensors(nb::module_& module) {
  nb::class_<GpuTensor>(module, "GpuTensor")
      .def("download", &GpuTensor::download)
      .def("export",
           [](const GpuTensor& self) {
             return array_of<nb::array_api>(self.tensor, self.keeper, self.device->ordinal());
           })
      .def_prop_ro("shape",
                   [](const GpuTensor& self) {
                     nb::list extents;
                     for (const std::uint64_t extent : self.tensor.shape) {
                       extents.append(extent);
                     }
                     return nb::tuple(extents);
                   })
      .def_prop_ro("dtype", [](const GpuTensor& self) {
        constexpr std::array kNames{"bool",    "int32",     "int64",     "float32",
                                    "float64", "complex64", "complex128"};
        return kNames.at(static_cast<int>(self.tensor.element));
      });
}

}  // namespace lockstep::python
