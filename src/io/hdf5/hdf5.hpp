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

/// A file that all ranks have open.
///
/// Closing the file is collective, so the destructor leaves the file open during an exception. The
/// other ranks may know nothing of the failure, and this rank must not block before it tells them.
class File {
 public:
  static File create(const comm::Communicator& ranks, const std::string& path);
  static File open(const comm::Communicator& ranks, const std::string& path);

  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  /// Makes every rank's writes durable, and closes the file.
  void close();

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  explicit File(hid_t id);

  hid_t id_;
  int exceptions_ = std::uncaught_exceptions();
};

void create_group(hid_t file, const std::string& name);
bool has_object(hid_t file, const std::string& name);

bool has_attribute(hid_t file, const std::string& object, const std::string& name);
void write_attribute(hid_t file, const std::string& object, const std::string& name,
                     const Value& value);
Value read_attribute(hid_t file, const std::string& object, const std::string& name);

std::vector<std::uint64_t> dataset_shape(hid_t file, const std::string& name);

struct Numbers {
  const void* data;
  hid_t type;
};

/// Every rank makes these two calls. A rank's block may be empty.
void write_dataset(hid_t file, const std::string& name, const reduce::Block& block, Numbers values,
                   bool collective);
void read_dataset(hid_t file, const std::string& name, const reduce::Block& block, hid_t type,
                  void* values);

}  // namespace lockstep::io::hdf5
