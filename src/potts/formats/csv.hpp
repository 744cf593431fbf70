/// The separators and column titles of CSV and TSV files, as pandas, R and spreadsheets write them.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lockstep::potts {

/// Returns the first of tab, semicolon and comma that occurs in all the lines, or else in all but
/// the titles, or else in the first or the last line. Returns a space if none does.
char find_separator(std::span<const std::string_view> lines);

/// Returns a title's letters and digits in lower case, so that "Seq_ID" and "seq.id" compare equal.
std::string title_key(std::string_view title);

/// Returns whether a title is that of a data frame's row labels.
bool is_index_title(std::string_view title);

/// Returns a comma for a file named .csv, and otherwise a tab.
char separator_for(const std::string& path);

/// Returns a line of cells with its line end. A cell is quoted if it would not read back otherwise.
std::string joined_cells(std::span<const std::string> cells, char separator);

/// Returns the shortest text that reads back as a number, or an empty cell for NaN.
std::string number_cell(double value);

}  // namespace lockstep::potts
