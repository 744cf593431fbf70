/// Tells a table's name from a formula.
#include "inflation/models/potential_option.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/data.hpp"

namespace lockstep::inflation {
namespace {

/// A formula has no extension of letters, and doesn't begin with a slash.
bool has_form_of_file_name(std::string_view text) {
  const auto is_in_extension = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  const std::size_t dot = text.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? "" : text.substr(dot + 1);
  const bool has_extension = !extension.empty() &&
                             std::ranges::all_of(extension, is_in_extension) &&
                             std::isdigit(static_cast<unsigned char>(extension[0])) == 0 &&
                             !io::parse_real(fmt::format("1.{}", extension));
  return (has_extension && text.find_first_of("^*(") == std::string_view::npos) ||
         text.starts_with('/') || text.starts_with("./") || text.starts_with("../") ||
         text.starts_with('~');
}

std::string without_blanks(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return text;
}

}  // namespace

std::string table_among(const comm::Context& context, const std::string& potential) {
  if (potential.empty() || io::in_memory(context.ranks(), potential) != nullptr ||
      has_form_of_file_name(potential)) {
    return potential;
  }
  return context.ranks().ask_root([&] {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(potential, error);
    return exists(status) && !is_directory(status) ? potential : std::string();
  });
}

std::shared_ptr<const Spline> read_table(const comm::Context& context,
                                         const std::string& potential) {
  if (table_among(context, potential).empty()) {
    return nullptr;
  }
  try {
    return std::make_shared<const Spline>(read_potential(context.ranks(), potential));
  } catch (const DamagedFile& error) {
    // A resumed run would take a `DamagedFile` for its checkpoint, and try the one before.
    throw InputError(error.what());
  }
}

void check_same_potential(const RunStart& start, const std::string& potential) {
  constexpr const char* kName = "parameters/potential";
  const io::RunFileReader* file = start.checkpoint;
  if (file == nullptr || !table_among(*start.context, potential).empty()) {
    return;
  }
  const std::string stored = file->has(kName) ? io::to_text(file->get(kName)) : "";
  if (without_blanks(stored) != without_blanks(potential)) {
    throw InputError(
        fmt::format("{}: cannot resume with another formula: potential was {} and is now {}",
                    file->path(), stored.empty() ? "none" : stored, potential));
  }
}

}  // namespace lockstep::inflation
