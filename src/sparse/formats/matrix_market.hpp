/// Matrix Market's banner, size line and array order, and the comments in which Lockstep keeps the
/// names of a matrix's indices. The parsing functions throw a `BadLine`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparse/formats/header.hpp"
#include "sparse/formats/parse/entry_parser.hpp"

namespace lockstep::sparse {

/// Begins a comment that gives an index, counted from 1, and then its name in quotes.
inline constexpr std::string_view kNameComment = "%Lockstep name ";

/// Parses the words of the banner, which are in lower case and without the leading "%%".
void parse_banner(const std::vector<std::string>& words, Header& header);

void parse_size_line(std::string_view line, Header& header);

/// Parses what follows `kNameComment`. `name_bytes` counts the memory of the names so far.
void parse_name_comment(std::string_view comment, Header& header, std::uint64_t& name_bytes);

/// Checks that there is a name for each row. The names of a matrix that isn't square are dropped.
void check_name_count(Header& header);

/// Gives an array's values their rows and columns, counted from 1. An array lists its columns in
/// turn: with a symmetry, only from the diagonal down, or from below it. `values_before` have come
/// before these. Returns whether any value is zero.
bool add_array_entries(const Header& header, Purpose purpose, std::span<const exec::Index> values,
                       exec::Index values_before, HostEntries& entries);

}  // namespace lockstep::sparse
