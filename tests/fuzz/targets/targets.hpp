/// The framework's and each application's list of parsers, and the helpers that they share.
#pragma once

#include <functional>

#include "fuzz/parsers.hpp"

namespace lockstep::test::fuzz {

std::vector<Parser> io_parsers();
std::vector<Parser> gauge_parsers();
std::vector<Parser> sparse_parsers();
std::vector<Parser> potts_parsers();
std::vector<Parser> md_parsers();
std::vector<Parser> inflation_parsers();

/// Throws an `Error` with the finding, unless the condition holds.
void insist(bool holds, std::string_view finding);
/// The message of the `InputError` that `read` throws, or nothing.
std::string attempt(const std::function<void()>& read);

std::string contents_of(const std::string& path);
/// The contents of a file in inputs/.
std::string example(const std::string& name);
/// Compresses a text with gzip. Level 0 stores the text uncompressed, so that mutations reach the
/// text itself.
std::string gzipped(std::string text, int level);

}  // namespace lockstep::test::fuzz
