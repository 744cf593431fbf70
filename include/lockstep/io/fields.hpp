/// Lattice fields of real numbers, in digests and run files. Every rank makes every call.
///
/// A field is stored as doubles, with the indices t, z, y, x and component.
#pragma once

#include <concepts>

#include "lockstep/comm/field.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::io {
namespace detail {

template <class Value, int Components>
reduce::Block block_of(const comm::Field<Value, Components>& field) {
  const auto slowest_first = [](const exec::Coords& x, int component) {
    const std::array indices{x[3], x[2], x[1], x[0], component};
    return std::vector<std::uint64_t>(indices.begin(), indices.end());
  };
  const comm::Layout& layout = field.layout();
  return {slowest_first(layout.global, Components), slowest_first(layout.origin, 0),
          slowest_first(layout.extent, Components)};
}

template <class Value, int Components>
std::vector<double> values_of(const comm::Field<Value, Components>& field) {
  std::vector<double> values(block_of(field).size());
  field.download([&](std::int64_t index, Value value) { values[index] = value; });
  return values;
}

}  // namespace detail

/// Returns the digest of a field's owned values, which is the same for every decomposition.
template <std::floating_point Value, int Components>
reduce::Digest digest_of(const comm::Context& context, const std::string& name,
                         const comm::Field<Value, Components>& field) {
  return reduce::Digest::of(context, name, detail::block_of(field), detail::values_of(field));
}

/// Writes a field's owned values as the array `name` of a run file.
template <std::floating_point Value, int Components>
void write_field(RunFileWriter& file, const std::string& name,
                 const comm::Field<Value, Components>& field) {
  file.write(name, detail::block_of(field), detail::values_of(field));
}

/// Reads the array `name` into a field. Any number of ranks may have written the file. Call
/// `Halo::exchange` afterwards to fill the halo.
template <std::floating_point Value, int Components>
void read_field(const RunFileReader& file, const std::string& name,
                comm::Field<Value, Components>& field) {
  const std::vector<double> values = file.read(name, detail::block_of(field));
  field.upload([&](std::int64_t index) { return static_cast<Value>(values[index]); });
}

}  // namespace lockstep::io
