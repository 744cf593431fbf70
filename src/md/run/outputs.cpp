/// Checks the names of outputs, and finds the outputs of a resumed job.
#include "md/run/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "io/files/canonical_name.hpp"
#include "io/files/input_file.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::md {
namespace {

/// Tells whether a file begins as a State XML without provenance does when Lockstep writes one, at
/// a step no later than `last_step`.
bool is_state_until(std::string_view head, std::uint64_t last_step) {
  constexpr std::string_view kOpening = "<?xml version=\"1.0\" ?>\n<State stepCount=\"";
  std::string_view rest = head.substr(std::min(kOpening.size(), head.size()));
  const std::optional<std::uint64_t> step = io::parse_whole(io::next_word(rest, "\""));
  return head.starts_with(kOpening) && step && *step <= last_step &&
         head.find("<Lockstep") == std::string_view::npos;
}

}  // namespace

void refuse_extensions(const std::string& path, std::initializer_list<std::string_view> others,
                       std::string_view instead) {
  const std::string extension = io::lower_case(std::filesystem::path(path).extension().string());
  if (std::ranges::count(others, extension) > 0) {
    throw InputError(fmt::format("{}: a {} file can't be written; {}", path, extension, instead));
  }
}

std::string stored_output(const comm::Communicator& ranks, const io::RunFileReader* file,
                          const std::string& name) {
  const std::string attribute = "outputs/" + name;
  const std::string place =
      file != nullptr && file->has(attribute) ? io::to_text(file->get(attribute)) : "";
  if (place.empty()) {
    return {};
  }
  return ranks.ask_root([&] {
    namespace fs = std::filesystem;
    std::error_code unreadable;
    const fs::path folder = io::canonical_name(file->path()).parent_path();
    return fs::proximate(folder / place, unreadable).string();
  });
}

void claim_state(const comm::Communicator& ranks, io::LongRun& long_run, Job& job,
                 const io::RunFileReader* resumed) {
  io::SideOutput output{.name = "state", .path = job.state};
  // A run file without the list of outputs has no checksum of its state, so the state is recognised
  // by its path and its first bytes.
  if (resumed != nullptr && !resumed->has("outputs")) {
    const std::string earlier = stored_output(ranks, resumed, "state");
    const std::uint64_t last_step = resumed->whole("last_step");
    output.path = job.state.empty() ? earlier : job.state;
    output.may_replace = [&ranks, earlier, last_step](const std::string& path) {
      constexpr std::size_t kSearchedBytes = 1 << 24;
      return ranks.any(ranks.is_root() && io::is_same_file(earlier, path)) &&
             is_state_until(
                 ranks.ask_root([&] { return io::InputFile(path).head(kSearchedBytes); }),
                 last_step);
    };
  }
  job.state = long_run.claim(output).path;
}

}  // namespace lockstep::md
