/// HDF5's C interface, with owning handles and exceptions. A failure here is one rank's own.
#pragma once

#include <hdf5.h>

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
  Handle() = default;
  /// Throws if `id` reports a failure.
  explicit Handle(hid_t id);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_ = H5I_INVALID_HID;
};

Handle create_file(const comm::Communicator& ranks, const std::string& path);
Handle open_file(const comm::Communicator& ranks, const std::string& path);
/// Makes every rank's writes durable.
void flush(hid_t file);

void create_group(hid_t file, const std::string& name);
bool has_object(hid_t file, const std::string& name);

bool has_attribute(hid_t file, const std::string& object, const std::string& name);
void write_attribute(hid_t file, const std::string& object, const std::string& name,
                     const Value& value);
Value read_attribute(hid_t file, const std::string& object, const std::string& name);

std::vector<std::uint64_t> dataset_shape(hid_t file, const std::string& name);
/// Collective, on datasets of doubles. A rank's block may be empty.
void write_dataset(hid_t file, const std::string& name, const reduce::Block& block,
                   const double* values);
void read_dataset(hid_t file, const std::string& name, const reduce::Block& block, double* values);

}  // namespace lockstep::io::hdf5
