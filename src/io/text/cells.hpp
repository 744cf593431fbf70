/// The cells of a line of CSV or TSV, as pandas, R and spreadsheets write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::io {

using Cells = std::vector<std::string>;

/// Whether round and square brackets protect separators as quotes do, as in the title "V(a, b)".
enum class Brackets : std::uint8_t { plain, protect };

/// Returns a line's cells, without their quotes and surrounding blanks. A space as `separator`
/// stands for any run of blanks.
Cells split_cells(std::string_view line, char separator, Brackets brackets = Brackets::plain);

}  // namespace lockstep::io
