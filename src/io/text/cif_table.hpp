/// The tables of a CIF file, as gemmi parses them.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::io {

/// A row's values, without their quotes. A value that is missing or unknown is empty.
using CifRow = std::vector<std::string>;

/// One data block of a CIF file.
class CifBlock {
 public:
  /// Takes the first block that has this tag. Throws a `std::exception` if the text isn't CIF.
  CifBlock(std::string_view text, const std::string& tag);

  [[nodiscard]] bool exists() const { return parsed_ != nullptr; }

  /// Visits a category's rows for as long as `visit` returns true. The name of a column that may be
  /// missing starts with a question mark, which the first column's may not.
  void each_row(const std::string& category, const std::vector<std::string>& columns,
                const std::function<bool(const CifRow&)>& visit) const;

 private:
  struct Parsed;
  std::shared_ptr<Parsed> parsed_;
};

}  // namespace lockstep::io
