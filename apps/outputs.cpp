#include "outputs.hpp"

#include <algorithm>
#include <filesystem>

#include "lockstep/error.hpp"

namespace lockstep::app {
namespace {

bool is_same_file(const std::string& left, const std::string& right) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, unreadable), unreadable);
  };
  return !left.empty() && (fs::equivalent(left, right, unreadable) ||
                           (resolved(left) == resolved(right) && !unreadable));
}

}  // namespace

void check_apart(const Invocation& invocation, std::vector<std::string> inputs,
                 std::vector<std::string> outputs) {
  std::erase(outputs, "");
  inputs.push_back(invocation.input);
  invocation.context->ranks().on_root([&] {
    for (const std::string& output : outputs) {
      const auto is_it = [&](const std::string& path) { return is_same_file(path, output); };
      if (std::ranges::any_of(inputs, is_it)) {
        throw InputError(output + ": is an input too; write to another file");
      }
      if (std::ranges::count_if(outputs, is_it) > 1) {
        throw InputError(output + ": is named for two outputs");
      }
      if (output.ends_with(".gz")) {
        throw InputError(output + ": the output is not gzipped, so its name can't end in .gz");
      }
    }
  });
}

void prepare_run(const Invocation& invocation, io::CheckpointSettings& run,
                 const std::vector<std::string>& inputs, std::vector<std::string> outputs) {
  run.unset = invocation.unset;
  outputs.push_back(run.output);
  check_apart(invocation, inputs, outputs);
  // One at a time, since a kill while the generations rotate leaves them as links to one file.
  if (!run.output.empty()) {
    outputs.back() = io::previous_path(run.output);
    check_apart(invocation, inputs, outputs);
  }
}

}  // namespace lockstep::app
