/// Run files: versioned HDF5 files with a checksum on each array, which all ranks write and read
/// together.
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

/// The format version that this build writes, which is also the newest that it reads.
inline constexpr std::uint64_t kRunFormatVersion = 1;

/// Writes a run file under a temporary name, and publishes the file by an atomic rename.
class RunFileWriter {
 public:
  /// Nothing appears under `path` until `commit`.
  RunFileWriter(const comm::Context& context, const std::string& path,
                const std::string& application);
  RunFileWriter(const RunFileWriter&) = delete;
  RunFileWriter& operator=(const RunFileWriter&) = delete;
  ~RunFileWriter();

  /// Stores an attribute.
  void set(const std::string& name, const Value& value);
  /// Stores the physics and control parameters as attributes of the group "parameters".
  void set(const Parameters& parameters);

  /// Writes an array that every rank holds whole, and returns its checksum.
  reduce::Digest write(const std::string& name, std::span<const double> values);
  /// Writes an array of which each rank holds a block, and returns its checksum.
  reduce::Digest write(const std::string& name, const reduce::Block& block,
                       std::span<const double> values);

  /// Writes a distributed array in single precision, and returns its checksum.
  reduce::Digest write_floats(const std::string& name, const reduce::Block& block,
                              std::span<const float> values);
  /// Writes a distributed array of 64-bit integers, and returns its checksum.
  reduce::Digest write_integers(const std::string& name, const reduce::Block& block,
                                std::span<const std::int64_t> values);

  /// Writes texts that every rank holds, as UTF-8 strings of one length. They get no checksum.
  void write_texts(const std::string& name, std::span<const std::string> texts);

  /// Closes the file, syncs it to disk, and renames it atomically to its final name.
  void commit(Previous previous = Previous::leave);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Reads a run file. Throws a `DamagedFile` for an attribute or array that is missing or fails its
/// checksum.
class RunFileReader {
 public:
  /// Throws an `InputError` for another program's or application's file, or a newer format. An
  /// empty `application` accepts the file of any.
  RunFileReader(const comm::Context& context, const std::string& path,
                const std::string& application);
  RunFileReader(const RunFileReader&) = delete;
  RunFileReader& operator=(const RunFileReader&) = delete;
  ~RunFileReader();

  [[nodiscard]] const std::string& path() const;

  /// Whether the file has this attribute.
  [[nodiscard]] bool has(const std::string& name) const;
  /// Returns an attribute.
  [[nodiscard]] Value get(const std::string& name) const;
  /// Returns an attribute that must be an unsigned integer.
  [[nodiscard]] std::uint64_t whole(const std::string& name) const;

  [[nodiscard]] bool has_array(const std::string& name) const;
  [[nodiscard]] std::vector<std::uint64_t> shape(const std::string& name) const;
  /// Reads the whole of a one-dimensional array on every rank.
  [[nodiscard]] std::vector<double> read(const std::string& name) const;
  /// Reads this rank's block of an array. The ranks' blocks must cover the array exactly once.
  [[nodiscard]] std::vector<double> read(const std::string& name, const reduce::Block& block) const;
  [[nodiscard]] std::vector<float> read_floats(const std::string& name,
                                               const reduce::Block& block) const;
  [[nodiscard]] std::vector<std::int64_t> read_integers(const std::string& name,
                                                        const reduce::Block& block) const;

  /// Reads a piece of an array of doubles or of 64-bit integers, without the other ranks. The
  /// caller checks the array's shape beforehand, and afterwards gives `verify` the digest of all
  /// its pieces.
  void read_unchecked(const std::string& name, const reduce::Block& piece, bool as_doubles,
                      std::span<std::byte> memory) const;
  /// Throws a `DamagedFile` unless `found` is the array's checksum. Every rank makes the call.
  void verify(const std::string& name, reduce::Digest found) const;

  /// Reads on every rank the texts that `write_texts` wrote, or none if the file has no such array.
  [[nodiscard]] std::vector<std::string> read_texts(const std::string& name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::io
