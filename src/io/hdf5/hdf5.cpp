/// Wraps the calls of parallel HDF5 that run files need.

#include "io/hdf5/hdf5.hpp"

#include <cerrno>

#include "comm/mpi.hpp"
#include "io/parallel/striping.hpp"

namespace lockstep::io::hdf5 {
namespace {

/// Throws `Failed` with the innermost entry of HDF5's error stack, which is the most specific.
/// That entry doesn't tell a full disk from another failed write, but `errno` does.
[[noreturn]] void fail() {
  if (errno == ENOSPC || errno == EDQUOT) {
    throw Failed("the disk or the quota is full");
  }
  std::string reason = "HDF5 failed";
  const auto innermost = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
    if (depth == 0 && entry->desc != nullptr) {
      *static_cast<std::string*>(text) = entry->desc;
    }
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &reason);
  throw Failed(reason);
}

template <class Status>
Status check(Status status) {
  if (status < 0) {
    fail();
  }
  return status;
}

Handle parallel_access(const comm::Communicator& ranks, MPI_Info hints) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // Errors become exceptions, and print once.
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_mpio(access, comm::native(ranks), hints));
  return access;
}

/// Returns creation properties that turn time stamps off, so that equal runs give equal files.
Handle without_timestamps(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  check(H5Pset_obj_track_times(properties, false));
  return properties;
}

std::vector<hsize_t> sizes(const std::vector<std::uint64_t>& values) {
  return {values.begin(), values.end()};
}

Handle simple_space(const std::vector<std::uint64_t>& shape) {
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr));
}

/// Calls H5Dwrite or H5Dread on a block.
template <class Transfer, class Pointer>
void transfer(Transfer call, hid_t dataset, const reduce::Block& block, hid_t type,
              Pointer values) {
  const Handle in_file(H5Dget_space(dataset));
  check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, sizes(block.start).data(), nullptr,
                            sizes(block.count).data(), nullptr));
  check(call(dataset, type, simple_space(block.count), in_file, H5P_DEFAULT, values));
}

std::string read_string(hid_t attribute, hid_t type) {
  if (check(H5Tis_variable_str(type)) > 0) {  // h5py writes strings of variable length.
    char* held = nullptr;
    check(H5Aread(attribute, type, static_cast<void*>(&held)));
    std::string text = held != nullptr ? held : "";
    H5free_memory(held);
    return text;
  }
  std::string text(H5Tget_size(type), '\0');
  check(H5Aread(attribute, type, text.data()));
  return text.substr(0, text.find('\0'));
}

template <class T>
T read_number(hid_t attribute, hid_t type) {
  T number{};
  check(H5Aread(attribute, type, &number));
  return number;
}

}  // namespace

Handle::Handle(hid_t id) : id_(check(id)) {}

Handle::~Handle() {
  if (id_ != H5I_INVALID_HID) {
    H5Idec_ref(id_);
  }
}

File::File(hid_t id) : id_(check(id)) {}

File::~File() {
  if (id_ != H5I_INVALID_HID && std::uncaught_exceptions() == exceptions_) {
    H5Fclose(id_);
  }
}

File File::create(const comm::Communicator& ranks, const std::string& path,
                  std::uint64_t expected_bytes) {
  const Handle access = parallel_access(ranks, StripingHints(expected_bytes).info());
  check(H5Pset_alignment(access, kAlignedFromBytes, kAlignmentBytes));
  // The 1.8 format is the oldest that puts checksums on metadata, attributes included.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  return File(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, without_timestamps(H5P_FILE_CREATE), access));
}

Handle open_to_read(const std::string& path) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  // No file is changed in place, so HDF5's lock is needless, and some file systems refuse it.
  check(H5Pset_file_locking(access, false, true));
#endif
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

void File::close() {
  check(H5Fflush(id_, H5F_SCOPE_GLOBAL));
  check(H5Fclose(std::exchange(id_, H5I_INVALID_HID)));
}

void create_group(hid_t file, const std::string& name) {
  const Handle group(H5Gcreate2(file, name.c_str(), H5P_DEFAULT,
                                without_timestamps(H5P_GROUP_CREATE), H5P_DEFAULT));
}

bool has_object(hid_t file, const std::string& name) {
  return name == "." || check(H5Lexists(file, name.c_str(), H5P_DEFAULT)) > 0;
}

bool has_attribute(hid_t file, const std::string& object, const std::string& name) {
  return has_object(file, object) &&
         check(H5Aexists_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT)) > 0;
}

void write_attribute(hid_t file, const std::string& object, const std::string& name,
                     const Value& value) {
  const auto write = [&](hid_t type, const void* data) {
    const Handle owner(H5Oopen(file, object.c_str(), H5P_DEFAULT));
    const Handle attribute(H5Acreate2(owner, name.c_str(), type, Handle(H5Screate(H5S_SCALAR)),
                                      H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, data));
  };
  if (const auto* text = std::get_if<std::string>(&value)) {
    const Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, text->size() + 1));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    write(type, text->c_str());
  } else if (const auto* real = std::get_if<double>(&value)) {
    write(H5T_NATIVE_DOUBLE, real);
  } else {
    write(H5T_NATIVE_UINT64, &std::get<std::uint64_t>(value));
  }
}

Value read_attribute(hid_t file, const std::string& object, const std::string& name) {
  const Handle attribute(
      H5Aopen_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    throw Failed("attribute " + name + " is not a single value");
  }
  const Handle type(H5Aget_type(attribute));
  switch (H5Tget_class(type)) {
    case H5T_STRING:
      return read_string(attribute, type);
    case H5T_INTEGER:
      return read_number<std::uint64_t>(attribute, H5T_NATIVE_UINT64);
    default:
      return read_number<double>(attribute, H5T_NATIVE_DOUBLE);
  }
}

std::vector<std::uint64_t> dataset_shape(hid_t file, const std::string& name) {
  const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return {shape.begin(), shape.end()};
}

Handle create_dataset(hid_t file, const std::string& name, const std::vector<std::uint64_t>& shape,
                      hid_t type) {
  const Handle properties = without_timestamps(H5P_DATASET_CREATE);
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  return Handle(H5Dcreate2(file, name.c_str(), type, simple_space(shape), H5P_DEFAULT, properties,
                           H5P_DEFAULT));
}

std::uint64_t dataset_offset(hid_t dataset) { return H5Dget_offset(dataset); }

void write_dataset(hid_t dataset, const reduce::Block& block, hid_t type, const void* values) {
  transfer(H5Dwrite, dataset, block, type, values);
}

void read_dataset(hid_t file, const std::string& name, const reduce::Block& block, hid_t type,
                  void* values) {
  transfer(H5Dread, Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT)), block, type, values);
}

}  // namespace lockstep::io::hdf5
