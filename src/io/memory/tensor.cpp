/// Copies, converts and gathers tensors.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "exec/share.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/io/data.hpp"

namespace lockstep::io {
namespace {

template <class From, class To>
void convert_block(const exec::Device& device, const void* whole, const reduce::Block& block,
                   std::vector<To>& values) {
  const std::uint64_t run = block.run_length();
  exec::parallel_for(device, std::ssize(values), [&](std::uint64_t i, std::uint64_t end) {
    while (i < end) {
      const std::uint64_t length = std::min(end - i, run - i % run);
      const From* from = static_cast<const From*>(whole) + block.position(i);
      std::transform(from, from + length, &values[i],
                     [](From value) { return static_cast<To>(value); });
      i += length;
    }
  });
}

std::uint64_t volume_of(const std::vector<std::uint64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies<>());
}

/// Each rank puts its part among zeros, and the ranks add their words, which keeps every bit.
Tensor gather_parts(const comm::Context& context, const Tensor& tensor,
                    const reduce::Block& block) {
  const std::size_t width = bytes_of(tensor.element);
  const auto words = std::make_shared<std::vector<std::uint64_t>>();
  context.ranks().together([&] {
    *words = exec::host_vector<std::uint64_t>(
        context.device(), exec::round_up(volume_of(block.shape) * width, std::uint64_t{8}) / 8);
    const Tensor own = tensor.on_host(context.device());
    const std::uint64_t run = block.run_length();
    for (std::uint64_t i = 0; i < own.size(); i += run) {
      std::memcpy(&std::as_writable_bytes(std::span(*words))[block.position(i) * width],
                  static_cast<const std::byte*>(own.values) + i * width, run * width);
    }
  });
  context.ranks().sum(*words);
  return {.element = tensor.element, .shape = block.shape, .values = words->data(), .owner = words};
}

}  // namespace

std::size_t bytes_of(Element element) {
  constexpr std::array<std::size_t, 7> kBytes{1, 4, 8, 4, 8, 8, 16};
  return kBytes.at(static_cast<int>(element));
}

std::uint64_t Tensor::size() const { return volume_of(shape); }

std::string Tensor::shape_text() const { return fmt::format("({})", fmt::join(shape, ", ")); }

Tensor Tensor::as_part(reduce::Block block) const {
  Tensor copy = *this;
  copy.shape = block.count;
  copy.part = std::move(block);
  return copy;
}

Tensor Tensor::on_host(exec::Device& device) const {
  if (!is_on_gpu) {
    return *this;
  }
  if (device.backend() != exec::Backend::cuda) {
    throw InputError("an array is in a GPU's memory, and the back end is cpu; copy it to the host");
  }
  const auto copy = std::make_shared<std::vector<std::byte>>(
      exec::download(device, std::span(static_cast<const std::byte*>(values), bytes())));
  return {element, shape, copy->data(), false, copy, part};
}

template <class T>
std::vector<T> Tensor::read(exec::Device& device, const reduce::Block& block) const {
  const Tensor host = on_host(device);
  std::vector<T> converted = exec::host_vector<T>(device, block.size());
  if (element == Element::float64 || element == Element::complex128) {
    convert_block<double>(device, host.values, block, converted);
  } else if (element == Element::float32 || element == Element::complex64) {
    convert_block<float>(device, host.values, block, converted);
  } else {
    throw InputError("an array must hold floating-point numbers");
  }
  return converted;
}

template std::vector<float> Tensor::read(exec::Device&, const reduce::Block&) const;
template std::vector<double> Tensor::read(exec::Device&, const reduce::Block&) const;

std::vector<double> Tensor::read(exec::Device& device) const {
  const std::uint64_t count = size() * (is_complex() ? 2 : 1);
  return read<double>(device, {{count}, {0}, {count}});
}

std::optional<Data> gathered(const comm::Context& context, Data data) {
  const bool is_alone = context.ranks().size() == 1;
  std::uint64_t bytes = 0;
  for (const auto& [name, tensor] : data.arrays) {
    bytes += tensor.part ? volume_of(tensor.part->shape) * bytes_of(tensor.element) : 0;
  }
  if (!is_alone && bytes > kMaxGatheredBytes) {
    return std::nullopt;
  }
  for (auto& [name, tensor] : data.arrays) {
    if (const std::optional<reduce::Block> part = std::exchange(tensor.part, std::nullopt);
        part && !is_alone) {
      tensor = gather_parts(context, tensor, *part);
    }
  }
  return data;
}

}  // namespace lockstep::io
