/// Ids that are names, and the numbers that stand for them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::sparse {

inline constexpr std::size_t kLongestName = 4096;
/// Of all the different names together.
inline constexpr std::uint64_t kMaxNameBytes = std::uint64_t{1} << 30;

/// Numbers names in the order in which they first come, and counts their uses.
class NameTable {
 public:
  NameTable() = default;
  NameTable(const NameTable&) = delete;
  NameTable(NameTable&&) = default;
  NameTable& operator=(const NameTable&) = delete;
  NameTable& operator=(NameTable&&) = default;
  ~NameTable() = default;

  std::uint64_t add(std::string_view name, std::uint64_t uses = 1);
  /// Returns the number that each of the other's names has here.
  std::vector<std::uint64_t> add(const NameTable& other);

  [[nodiscard]] const std::deque<std::string>& names() const { return names_; }
  [[nodiscard]] std::uint64_t uses(std::string_view name) const;
  /// Of the names' text.
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  std::deque<std::string> names_;  ///< A deque never moves them, so the keys below stay valid.
  std::unordered_map<std::string_view, std::uint64_t> numbers_;
  std::vector<std::uint64_t> uses_;
  std::uint64_t bytes_ = 0;
};

/// Throws a `BadLine` for a name that is empty, too long, or no text.
void check_name(std::string_view name);

/// Digits that a number's own text would not have: leading zeros, or too many for an index.
bool needs_name(std::string_view digits);

/// Whole numbers come first, by value, and then all other names by their bytes.
bool name_precedes(std::string_view left, std::string_view right);

/// All the ranks' names in that order, each once. Every rank calls it.
std::vector<std::string> all_names(const comm::Communicator& ranks, std::vector<std::string> own);

/// Throws an `InputError` if two of the ordered names spell one number, as 7 and 007 do.
void refuse_twin_numbers(const std::vector<std::string>& names);

}  // namespace lockstep::sparse
