/// libFuzzer's entry points. libFuzzer ignores flags that start with two hyphens, which this file
/// reads:
///
///   --list            prints the parsers' names
///   --parser=NAME     selects the parser to fuzz
///   --folder=FOLDER   receives that parser's seeds, its dictionary, and the file that is being
///   read
#include <fmt/format.h>
#include <mpi.h>

#include <cstdlib>
#include <filesystem>

#include "fuzz/parsers.hpp"
#include "lockstep/error.hpp"

namespace lockstep::test::fuzz {
namespace {

using Arguments = std::span<char*>;

std::string flag_value(Arguments arguments, std::string_view flag) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(flag)) {
      return std::string(argument.substr(flag.size()));
    }
  }
  throw InputError("usage: lockstep_fuzzer --parser=NAME --folder=FOLDER [libFuzzer's arguments]");
}

comm::Communicator start_mpi() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return comm::Communicator::duplicate(MPI_Comm_c2f(MPI_COMM_WORLD));
}

class Target {
 public:
  Target(const Parser& parser, const std::string& folder)
      : parser_(&parser), context_(start_mpi(), {.threads = 1}), workspace_(context_, folder) {
    const Seeds seeds = parser.seeds(workspace_);
    for (std::size_t i = 0; i < seeds.size(); ++i) {
      workspace_.write(fmt::format("corpus/seed-{}", i), seeds[i]);
    }
    std::string dictionary;
    for (const std::string& word : dictionary_of(parser)) {
      dictionary += '"';
      for (const unsigned char byte : word) {
        dictionary += fmt::format("\\x{:02x}", byte);
      }
      dictionary += "\"\n";
    }
    workspace_.write("dictionary", dictionary);
  }

  void take(std::string_view bytes) const {
    // Input with HDF5's signature would test the HDF5 library's parser, not Lockstep's.
    if (bytes.find("\x89HDF") == std::string_view::npos) {
      refusal_of(*parser_, workspace_, bytes);
    }
  }

 private:
  const Parser* parser_;
  comm::Context context_;
  Workspace workspace_;
};

/// The first call creates the target. libFuzzer ends the process, so the target is never destroyed.
const Target& target(Arguments arguments = {}) {
  static const Target* const kTarget = [&] {
    const Parser& parser = parser_named(flag_value(arguments, "--parser="));
    const std::string folder = flag_value(arguments, "--folder=");
    std::filesystem::create_directories(folder + "/corpus");
    return new Target(parser, folder);
  }();
  return *kTarget;
}

}  // namespace
}  // namespace lockstep::test::fuzz

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  using namespace lockstep::test::fuzz;
  const Arguments arguments(*argv, *argc);
  if (arguments.back() == std::string_view("--list")) {
    for (const Parser& parser : parsers()) {
      fmt::print("{}\n", parser.name);
    }
    std::fflush(stdout);
    std::_Exit(0);
  }
  try {
    target(arguments);
  } catch (const lockstep::InputError& error) {
    fmt::print(stderr, "lockstep_fuzzer: error: {}\n", error.what());
    std::_Exit(2);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  lockstep::test::fuzz::target().take({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
