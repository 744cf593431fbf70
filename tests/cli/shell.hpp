/// Starts the `lockstep` program as a user does.
#pragma once

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const {
    INFO(err);
    REQUIRE(status == 0);
    return nlohmann::json::parse(out);
  }
};

/// Runs commands in a folder of their own.
class Shell {
 public:
  Scratch folder;

  /// Returns the launcher's command for this many ranks. With 0 ranks, the program starts without a
  /// launcher.
  static std::string launcher(int ranks) {
    return ranks == 0 ? "" : fmt::format("{} {}", environment("LOCKSTEP_TEST_LAUNCHER"), ranks);
  }

  [[nodiscard]] Outcome start(int ranks, const std::string& program,
                              const std::string& words) const {
    const std::string line = fmt::format("cd '{}' && {} '{}' {} </dev/null >out 2>err", folder / "",
                                         launcher(ranks), program, words);
    const int status = std::system(line.c_str());  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
    return {WEXITSTATUS(status), read_file(folder / "out"), read_file(folder / "err")};
  }

  [[nodiscard]] Outcome lockstep(int ranks, const std::string& words) const {
    return start(ranks, environment("LOCKSTEP_TEST_PROGRAM"), words);
  }

  /// Returns the digest of a library call that programs/library_calls.hpp declares, such as "gauge
  /// run".
  [[nodiscard]] std::string library_digest(const std::string& words) const {
    const Outcome outcome = start(0, environment("LOCKSTEP_TEST_LIBRARY_CALLS"), words);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  }
};

inline void check_one_error(const Outcome& outcome, const std::string& cause, int status = 2) {
  CAPTURE(outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.out.empty());
  CHECK(outcome.err.find(": error: ") == outcome.err.rfind(": error: "));
  check_mentions(outcome.err, cause);
}

}  // namespace lockstep::test
