/// Tells from a table's first lines whether it has titles, and what its lines are.
#pragma once

#include <string>
#include <vector>

#include "sparse/header.hpp"
#include "sparse/sample.hpp"

namespace lockstep::sparse {

/// Fills in the header. Throws a `BadLine` about the first line if the table can be read in several
/// ways, or in none.
void lay_out(const Sample& sample, Purpose purpose, const ReadOptions& options, Header& header);

/// A sample, parted into its titles and the lines under them.
struct Table {
  const Sample* sample;
  std::vector<std::string> titles;  ///< One for each field, or none.
  SampleLines lines;
  std::size_t fields = 0;
  /// Whether the titles say nothing, being a tool's defaults.
  bool has_default_titles = false;

  /// 1 if the first field has an empty title, as the labels of a data frame's rows have.
  [[nodiscard]] std::size_t first_field() const {
    return titles.size() > 1 && titles[0].empty() && !titles[1].empty() ? 1 : 0;
  }
};

/// Finds the fields of an edge list's ids and values.
void choose_columns(const Table& table, Purpose purpose, const ReadOptions& options,
                    Header& header);

/// Finds whether the ids in these fields are numbers or names.
void choose_spelling(SampleLines lines, const std::vector<int>& fields, const ReadOptions& options,
                     Header& header);

}  // namespace lockstep::sparse
