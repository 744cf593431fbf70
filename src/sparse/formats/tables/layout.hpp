/// Detects from a table's first lines whether it has column titles, and whether it is an edge list,
/// an adjacency list, a dense matrix or a vector.
#pragma once

#include <string>
#include <vector>

#include "sparse/formats/header.hpp"
#include "sparse/formats/tables/sample.hpp"
#include "sparse/formats/tables/titles.hpp"

namespace lockstep::sparse {

/// Fills in the header from the sample. Throws a `BadLine` about the first line if the table can be
/// read in several ways, or in none.
void detect_layout(const Sample& sample, Purpose purpose, const ReadOptions& options,
                   Header& header);

/// A sample, divided into its titles and the lines under them.
struct Table {
  const Sample* sample;
  std::vector<std::string> titles;  ///< One for each field, or none.
  SampleLines lines;
  std::size_t fields = 0;
  /// Whether the titles are a program's defaults for unnamed columns, and so say nothing.
  bool has_default_titles = false;

  /// The first field of data. It is 1 if field 0 has an empty title, as a data frame's index has.
  [[nodiscard]] std::size_t first_field() const {
    return titles.size() > 1 && titles[0].empty() && !titles[1].empty() ? 1 : 0;
  }
};

/// Finds the titles, if there are any, and sets the offset of the first line of entries.
Table split_off_titles(const Sample& sample, const ReadOptions& options, Header& header);

bool are_distinct(Titles words);

/// Whether the lines begin with labels that the columns have too, as in a data frame of an
/// adjacency matrix.
bool labels_both_sides(Titles columns, SampleLines lines);

/// Finds the fields of an edge list's ids and values.
void describe_edge_list(const Table& table, Purpose purpose, const ReadOptions& options,
                        Header& header);

/// Detects whether the ids in the given fields are numbers or names.
void detect_id_kind(SampleLines lines, const std::vector<int>& fields, const ReadOptions& options,
                    Header& header);

}  // namespace lockstep::sparse
