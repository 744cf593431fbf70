/// Hashes the ranks' blocks of an array, one contiguous run of elements at a time.

#include "lockstep/reduce/digest.hpp"

#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <numeric>

#include "lockstep/exec/openmp.hpp"
#include "lockstep/random/stream.hpp"
#include "reduce/digest_terms.hpp"

namespace lockstep::reduce {
namespace {

std::uint64_t bits_of(std::int64_t value) { return value; }

std::uint64_t bits_of(double value) {
  return with_canonical_nan(std::bit_cast<std::uint64_t>(value));
}

template <class T>
std::uint64_t hash_run(DigestTerms terms, std::uint64_t position, std::span<const T> values) {
  std::uint64_t sum = 0;
  exec::run_native([&] {
    std::uint64_t own = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      own += terms.of_bits(position + i, bits_of(values[i]));
    }
    sum = own;
  });
  return sum;
}

template <class T>
Digest hash_blocks(const comm::Context& context, std::string_view name, const Block& block,
                   std::span<const T> values) {
  const DigestTerms terms(name);
  const std::uint64_t run = block.run_length();
  std::atomic<std::uint64_t> sum = 0;
  exec::parallel_for(context.device(), std::ssize(values), [&](std::uint64_t i, std::uint64_t end) {
    while (i < end) {
      const std::uint64_t length = std::min(end - i, run - i % run);
      sum += hash_run(terms, block.position(i), values.subspan(i, length));
      i += length;
    }
  });
  return {context.ranks().sum(sum.load())};
}

}  // namespace

std::uint64_t Block::position(std::uint64_t element) const {
  std::uint64_t position = 0;
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    position += (start[axis] + element % count[axis]) * stride;
    element /= count[axis];
    stride *= shape[axis];
  }
  return position;
}

std::uint64_t Block::run_length() const {
  std::uint64_t length = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    length *= count[axis];
    if (count[axis] != shape[axis]) {
      break;
    }
  }
  return length;
}

std::uint64_t Block::size() const {
  return std::accumulate(count.begin(), count.end(), std::uint64_t{1}, std::multiplies<>());
}

Digest Digest::of(std::string_view name, std::span<const double> values) {
  return {hash_run(DigestTerms(name), 0, values)};
}

Digest Digest::of(const comm::Context& context, std::string_view name, const Block& block,
                  std::span<const double> values) {
  return hash_blocks(context, name, block, values);
}

Digest Digest::of_floats(const comm::Context& context, std::string_view name, const Block& block,
                         std::span<const float> values) {
  return hash_blocks(context, name, block, values);
}

Digest Digest::of_integers(const comm::Context& context, std::string_view name, const Block& block,
                           std::span<const std::int64_t> values) {
  return hash_blocks(context, name, block, values);
}

DigestTerms::DigestTerms(std::string_view name) : key_(random::make_key(0, name)) {}

std::uint64_t DigestTerms::of(std::uint64_t position, std::span<const double> values) const {
  return hash_run(*this, position, values);
}

std::uint64_t DigestTerms::of_integers(std::uint64_t position,
                                       std::span<const std::int64_t> values) const {
  return hash_run(*this, position, values);
}

std::string Digest::hex() const { return fmt::format("{:016x}", value); }

}  // namespace lockstep::reduce
