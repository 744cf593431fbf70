/// Vertex ids that are names: their limits, their order, and the numbers that stand for them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::sparse {

inline constexpr std::size_t kMaxNameLength = 4096;
/// The limit on the bytes of all the different names together.
inline constexpr std::uint64_t kMaxNameBytes = std::uint64_t{1} << 30;

/// Interns names: numbers them in the order in which they first come, and counts their uses.
class NameTable {
 public:
  NameTable() = default;
  NameTable(const NameTable&) = delete;
  NameTable(NameTable&&) = default;
  NameTable& operator=(const NameTable&) = delete;
  NameTable& operator=(NameTable&&) = default;
  ~NameTable() = default;

  std::uint64_t add(std::string_view name, std::uint64_t uses = 1);
  /// Adds all of another table's names, and returns the number that each has in this table.
  std::vector<std::uint64_t> add(const NameTable& other);

  [[nodiscard]] const std::deque<std::string>& names() const { return names_; }
  [[nodiscard]] std::uint64_t uses(std::string_view name) const;
  /// The total length of the names.
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  std::deque<std::string> names_;  ///< A deque never moves them, so the map's keys stay valid.
  std::unordered_map<std::string_view, std::uint64_t> numbers_;
  std::vector<std::uint64_t> uses_;
  std::uint64_t bytes_ = 0;
};

/// Throws a `BadLine` for a name that is empty, is too long, or has a control character.
void check_name(std::string_view name);

/// Whether a string of digits would not survive as an index: it has leading zeros, or is too large.
bool needs_name(std::string_view digits);

/// The order of names: whole numbers come first, by value, and then all other names by their bytes.
bool name_precedes(std::string_view left, std::string_view right);

/// The union of all the ranks' names, in that order. Every rank makes the call.
std::vector<std::string> gather_names(const comm::Communicator& ranks,
                                      std::vector<std::string> local);

/// Throws an `InputError` if two of the ordered names spell one number, as 7 and 007 do.
void refuse_twin_numbers(const std::vector<std::string>& names);

}  // namespace lockstep::sparse
