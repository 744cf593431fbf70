/// The cells of CSV and TSV files, as pandas, R and spreadsheets write them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/cells.hpp"

namespace lockstep::potts {

using io::Cells;
using io::split_cells;

/// A tab, a semicolon or a comma: the first that parts all of these lines, or else all but the
/// titles, or else the first or the last line. A space if none does.
char find_separator(std::span<const std::string_view> lines);

/// A title's letters and digits in lower case, so that "Seq_ID" and "seq.id" are one.
std::string title_key(std::string_view title);

/// Whether a title is that of a data frame's row labels.
bool is_index_title(std::string_view title);

/// A comma for a file named .csv, and otherwise a tab.
char separator_for(const std::string& path);

}  // namespace lockstep::potts
