/// Runs commands on headers that claim an absurd size, under a cap on memory and on processor time.
#pragma once

#include <string>
#include <vector>

#include "cli/shell.hpp"

namespace lockstep::test {

struct AbsurdFile {
  std::string command;  ///< The command's words, which name the file as "huge".
  std::string bytes;
  std::string cause;  ///< What the error must mention.
};

inline void check_refused_at_once(const Shell& shell, const std::vector<AbsurdFile>& cases) {
#ifdef __SANITIZE_ADDRESS__
  skip("the address sanitizer can't run under a cap on memory");
  return;
#endif
  for (const auto& [words, bytes, cause] : cases) {
    CAPTURE(words);
    shell.folder.write("huge", bytes);
    const std::string capped =
        fmt::format(R"(-c "ulimit -v 1000000 -t 5; exec '{}' {} --backend cpu --threads 1")",
                    environment("LOCKSTEP_TEST_PROGRAM"), words);
    check_one_error(shell.start(0, "bash", capped), cause);
  }
}

}  // namespace lockstep::test
