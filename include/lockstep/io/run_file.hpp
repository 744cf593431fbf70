/// Run files: versioned HDF5, written and read by all ranks together, with a checksum on each
/// array.
///
/// Every rank makes every call, with the same names and attribute values. Damage and lack of space
/// are reported on every rank, but a write that fails part-way may throw on some only. An
/// attribute's name may start with a group, as in "parameters/beta".
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/output.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::io {

/// The version that this build writes, and the newest that it reads.
inline constexpr std::uint64_t kRunFormatVersion = 1;

class RunFileWriter {
 public:
  /// Nothing appears under `path` until `commit`.
  RunFileWriter(const comm::Context& context, const std::string& path,
                const std::string& application);
  RunFileWriter(const RunFileWriter&) = delete;
  RunFileWriter& operator=(const RunFileWriter&) = delete;
  ~RunFileWriter();

  void set(const std::string& name, const Value& value);
  /// Stores all but the local ones, in group "parameters".
  void set(const Parameters& parameters);

  /// Writes an array that every rank holds whole, and returns its checksum.
  reduce::Digest write(const std::string& name, std::span<const double> values);
  /// Writes an array of which each rank holds a block, and returns its checksum.
  reduce::Digest write(const std::string& name, const reduce::Block& block,
                       std::span<const double> values);

  /// The same for single precision.
  reduce::Digest write_floats(const std::string& name, const reduce::Block& block,
                              std::span<const float> values);
  /// The same for 64-bit integers.
  reduce::Digest write_integers(const std::string& name, const reduce::Block& block,
                                std::span<const std::int64_t> values);

  /// Writes texts that every rank holds, as UTF-8 strings of one length. They get no checksum.
  void write_texts(const std::string& name, std::span<const std::string> texts);

  void commit(Previous previous = Previous::leave);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws a `DamagedFile` for whatever is missing or fails its checksum.
class RunFileReader {
 public:
  /// Throws an `InputError` for another program's or application's file, or a newer format.
  RunFileReader(const comm::Context& context, const std::string& path,
                const std::string& application);
  RunFileReader(const RunFileReader&) = delete;
  RunFileReader& operator=(const RunFileReader&) = delete;
  ~RunFileReader();

  [[nodiscard]] const std::string& path() const;

  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] Value get(const std::string& name) const;
  [[nodiscard]] std::uint64_t whole(const std::string& name) const;

  [[nodiscard]] bool has_array(const std::string& name) const;
  [[nodiscard]] std::vector<std::uint64_t> shape(const std::string& name) const;
  /// A one-dimensional array, whole on every rank.
  [[nodiscard]] std::vector<double> read(const std::string& name) const;
  [[nodiscard]] std::vector<double> read(const std::string& name, const reduce::Block& block) const;
  [[nodiscard]] std::vector<float> read_floats(const std::string& name,
                                               const reduce::Block& block) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::io
