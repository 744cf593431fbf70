/// HDF5's C interface, with owning handles and exceptions. An exception here is thrown only on the
/// rank that failed.
#pragma once

#include <hdf5.h>

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::io::hdf5 {

/// A large array starts on a boundary of Lustre's default stripes. Small arrays stay packed.
inline constexpr std::uint64_t kAlignmentBytes = 1 << 20;
inline constexpr std::uint64_t kAlignedFromBytes = 16 * kAlignmentBytes;

/// Carries HDF5's own reason. The caller adds the file's name.
class Failed : public Error {
 public:
  using Error::Error;
};

class Handle {
 public:
  /// Throws if `id` reports a failure.
  explicit Handle(hid_t id);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle();

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_;
};

/// A file that all ranks of a communicator have open.
///
/// Closing the file is collective, so the destructor leaves the file open during an exception. The
/// other ranks may know nothing of the failure, and this rank must not block before it tells them.
class File {
 public:
  /// `expected_bytes` is a rough size, which decides how widely the file is striped.
  static File create(const comm::Communicator& ranks, const std::string& path,
                     std::uint64_t expected_bytes = 0);

  File(File&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~File();

  /// Makes every rank's writes durable, and closes the file.
  void close();

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  explicit File(hid_t id);

  hid_t id_;
  int exceptions_ = std::uncaught_exceptions();
};

/// Opens a file on this rank alone, without MPI-IO. Open MPI would make a semaphore named after the
/// file, which fails if another user's job on the node has a file of that name open.
Handle open_to_read(const std::string& path);

void create_group(hid_t file, const std::string& name);
bool has_object(hid_t file, const std::string& name);

bool has_attribute(hid_t file, const std::string& object, const std::string& name);
void write_attribute(hid_t file, const std::string& object, const std::string& name,
                     const Value& value);
Value read_attribute(hid_t file, const std::string& object, const std::string& name);

std::vector<std::uint64_t> dataset_shape(hid_t file, const std::string& name);

/// Allocates a contiguous array. Every rank that has the file open makes the call.
Handle create_dataset(hid_t file, const std::string& name, const std::vector<std::uint64_t>& shape,
                      hid_t type);

/// Returns the position in the file of an array that is not empty.
std::uint64_t dataset_offset(hid_t dataset);

/// A rank makes these two calls on its own. The block must be smaller than 2 GiB, and not empty.
void write_dataset(hid_t dataset, const reduce::Block& block, hid_t type, const void* values);
void read_dataset(hid_t file, const std::string& name, const reduce::Block& block, hid_t type,
                  void* values);

}  // namespace lockstep::io::hdf5
