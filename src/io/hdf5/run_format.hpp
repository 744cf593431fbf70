/// What the writer and the reader of run files have in common.
#pragma once

#include <fmt/format.h>

#include <string>
#include <type_traits>
#include <utility>

#include "io/hdf5/hdf5.hpp"

namespace lockstep::io {

inline constexpr const char* kFormatName = "lockstep run";

/// Splits "object/name" into the object that holds an attribute, and the attribute's own name.
inline std::pair<std::string, std::string> split_attribute_path(const std::string& name) {
  const std::size_t slash = name.rfind('/');
  if (slash == std::string::npos) {
    return {".", name};
  }
  return {name.substr(0, slash), name.substr(slash + 1)};
}

/// Runs HDF5 calls, and turns their failure into a `Thrown` that names the file.
template <class Thrown, class Work>
auto translate_errors(const std::string& prefix, const Work& work) {
  try {
    return work();
  } catch (const hdf5::Failed& failure) {
    throw Thrown(fmt::format("{}: {}", prefix, failure.what()));
  }
}

template <class T>
hid_t native_type() {
  if (std::is_integral_v<T>) {
    return H5T_NATIVE_INT64;
  }
  return std::is_same_v<T, float> ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

}  // namespace lockstep::io
