/// Identifies bounds and L1 weights by their digests, which is all that a run file keeps of them.
#pragma once

#include <fmt/format.h>

#include <string>

#include "lockstep/error.hpp"
#include "optimize/checkpoint.hpp"

namespace lockstep::optimize {

/// A digest is empty if its arrays have not been set.
struct ConstraintDigests {
  std::string bounds;
  std::string weights;

  static ConstraintDigests stored(const io::RunFileReader& file) {
    const auto read = [&](const std::string& name) {
      return file.has(stored_name(name)) ? io::to_text(file.get(stored_name(name))) : "";
    };
    return {read("bounds_digest"), read("l1_digest")};
  }

  void store(io::RunFileWriter& file) const {
    if (!bounds.empty()) {
      file.set(stored_name("bounds_digest"), bounds);
    }
    if (!weights.empty()) {
      file.set(stored_name("l1_digest"), weights);
    }
  }

  [[nodiscard]] bool any() const { return !bounds.empty() || !weights.empty(); }
  bool operator==(const ConstraintDigests&) const = default;

  /// Returns these digests, with those of `other` in place of the empty ones.
  [[nodiscard]] ConstraintDigests completed_by(const ConstraintDigests& other) const {
    return {bounds.empty() ? other.bounds : bounds, weights.empty() ? other.weights : weights};
  }

  /// Throws an `InputError` unless these are the digests that were `saved` in the file at `path`.
  void require_equal(const ConstraintDigests& saved, const std::string& path) const {
    const auto require = [&](const std::string& own, const std::string& found, const char* name) {
      if (own != found) {
        const char* others = found.empty() ? "some" : "others";
        throw InputError(fmt::format("{}: its minimiser has {}{}, and this one has {}", path,
                                     found.empty() ? "no " : "", name,
                                     own.empty() ? "none" : others));
      }
    };
    require(bounds, saved.bounds, "bounds");
    require(weights, saved.weights, "L1 weights");
  }
};

}  // namespace lockstep::optimize
