/// Passes arrays to and from Python by DLPack, without copying them. Every call needs the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <set>
#include <string>
#include <vector>

#include "lockstep/io/data.hpp"

namespace lockstep::python {

namespace nb = nanobind;

/// Python's arrays, borrowed for one call. The tensors are valid while this object lives.
class Borrowed {
 public:
  /// Throws an `InputError` for an object that is no array, or has an unsupported type or device.
  io::Tensor tensor(nb::handle array);
  /// Takes a tuple of a kind, a dictionary of arrays and a dictionary of texts.
  io::Data data(nb::handle parts);

  /// The GPUs on which the arrays lie.
  [[nodiscard]] const std::set<int>& gpus() const { return gpus_; }

 private:
  std::vector<nb::ndarray<nb::ro, nb::c_contig>> arrays_;
  std::set<int> gpus_;
};

/// Returns a NumPy array for a tensor on the host, and otherwise a `GpuTensor`.
nb::object lend(const io::Tensor& tensor, exec::Device& device);
/// Returns the tuple that `Borrowed::data` takes.
nb::tuple lend(const io::Data& data, exec::Device& device);

/// Texts cross as bytes, since a file's name need not be UTF-8.
std::string text_of(nb::handle bytes);
nb::bytes bytes_of(const std::string& text);

void bind_tensors(nb::module_& module);

}  // namespace lockstep::python
