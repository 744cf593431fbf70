/// Arrays and texts in memory, which stand in for a command's input files and carry its results.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::io {

/// The type of a tensor's elements. A complex number is its real and then its imaginary part.
enum class Element : std::uint8_t {
  boolean,
  int32,
  int64,
  float32,
  float64,
  complex64,
  complex128
};

std::size_t bytes_of(Element element);

/// A contiguous array in row-major order, in host or GPU memory. Copies share the memory.
struct Tensor {
  Element element = Element::float64;
  std::vector<std::uint64_t> shape;
  const void* values = nullptr;
  bool is_on_gpu = false;
  std::shared_ptr<const void> owner;  ///< Keeps the values alive.
  /// Where the values lie in a whole array of which each rank holds a part. If this is empty, every
  /// rank holds the whole.
  std::optional<reduce::Block> part;

  /// Returns a tensor that owns the values. An empty shape stands for one axis.
  template <class T>
  static Tensor of(std::vector<T> values, std::vector<std::uint64_t> shape = {}) {
    const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
    return view(*owner, owner, std::move(shape));
  }
  /// Returns a tensor of values that `owner` keeps alive.
  template <class T>
  static Tensor view(const std::vector<T>& values, const std::shared_ptr<const void>& owner,
                     std::vector<std::uint64_t> shape = {}) {
    static_assert(sizeof(T) == sizeof(double) || std::is_same_v<T, float>);
    constexpr Element kReal = std::is_same_v<T, float> ? Element::float32 : Element::float64;
    return {.element = std::is_integral_v<T> ? Element::int64 : kReal,
            .shape = shape.empty() ? std::vector<std::uint64_t>{values.size()} : std::move(shape),
            .values = values.data(),
            .owner = owner};
  }

  /// The number of elements.
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::uint64_t bytes() const { return size() * bytes_of(element); }
  [[nodiscard]] bool is_complex() const { return element >= Element::complex64; }
  /// Describes the shape for a message, as in "(4, 3)".
  [[nodiscard]] std::string shape_text() const;

  /// Returns this tensor as this rank's part of a larger one.
  [[nodiscard]] Tensor as_part(reduce::Block block) const;
  /// Returns the tensor in host memory. Throws an `InputError` if it is on a GPU and `device` isn't
  /// one.
  [[nodiscard]] Tensor on_host(exec::Device& device) const;
  /// Copies a block of the tensor to the host, and converts it to T, which is float or double. The
  /// block counts a complex number as two values along one more axis.
  template <class T>
  [[nodiscard]] std::vector<T> read(exec::Device& device, const reduce::Block& block) const;
  /// The same for all values.
  [[nodiscard]] std::vector<double> read(exec::Device& device) const;
};

/// Named arrays and texts that together are one thing of some `kind`, such as "matrix". The C++
/// API's page lists the kinds, with their arrays.
struct Data {
  std::string kind;
  std::map<std::string, Tensor> arrays;
  std::map<std::string, std::string> texts;

  /// Returns data of the kind "array", which is a single array named "values".
  static Data of(Tensor tensor) { return {"array", {{"values", std::move(tensor)}}}; }

  /// Throws an `InputError` that begins with `subject` if there is no array of this name.
  [[nodiscard]] const Tensor& array(const std::string& name, const std::string& subject) const;
};

/// The most bytes of one thing that `gathered` brings to every one of several ranks.
inline constexpr std::uint64_t kMaxGatheredBytes = std::uint64_t{1} << 30;

/// Returns the data with each array whole on every rank, or nothing if that would pass
/// `kMaxGatheredBytes`. On one rank nothing is copied. Every rank makes the call.
std::optional<Data> gathered(const comm::Context& context, Data data);

/// While this object lives, each of the named data stands in for the input file of that name, for
/// these ranks and all groups of them. Every rank must give the whole data.
class InputsInMemory {
 public:
  InputsInMemory(const comm::Communicator& ranks, const std::map<std::string, Data>& inputs);
  InputsInMemory(const InputsInMemory&) = delete;
  InputsInMemory& operator=(const InputsInMemory&) = delete;
  ~InputsInMemory();

 private:
  comm::StandIns* stand_ins_;
  comm::StandIns earlier_;
};

/// Returns the data that stand in for a file, or null if it is to be read from disk.
const Data* in_memory(const comm::Communicator& ranks, const std::string& path);
/// Returns the text that stands in for a text file, which is the data's "text", or else null.
const std::string* text_in_memory(const comm::Communicator& ranks, const std::string& path);

}  // namespace lockstep::io
