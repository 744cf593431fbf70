/// The program's peak memory on files of many pieces.
#include <sys/resource.h>
#include <unistd.h>

#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

/// Runs the program on one CPU rank, and returns the most bytes that it had resident.
double peak_bytes(const Shell& shell, const std::string& words) {
  const std::string line =
      fmt::format("cd '{}' && exec '{}' {} --backend cpu --threads 1 --json </dev/null >out 2>err",
                  shell.folder / "", environment("LOCKSTEP_TEST_PROGRAM"), words);
  const pid_t child = fork();
  if (child == 0) {
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(1);
  }
  int status = 1;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  INFO(read_file(shell.folder / "err"));
  REQUIRE(status == 0);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

TEST_CASE("gauge measure holds one field and bounded pieces, and convert two",
          "[.cli][gauge-cli]") {
#ifdef __SANITIZE_ADDRESS__
  skip("the address sanitizer keeps memory that has been freed");
  return;
#endif
  constexpr double kField = 576.0 * 16 * 16 * 16 * 16;
  // A piece of 17 MB, two batches of 10 MB, and some room for the allocator.
  constexpr double kPieces = 47e6;
  const Shell shell;
  const std::string run = "gauge run --updates 1 --overrelax 0 --boundary open --output";
  REQUIRE(shell.lockstep(0, run + " small.h5 --size 2,2,2,2").status == 0);
  REQUIRE(shell.lockstep(0, run + " large.h5 --size 16,16,16,16").status == 0);
  const double idle = peak_bytes(shell, "gauge measure small.h5");
  CHECK(peak_bytes(shell, "gauge convert large.h5 large.ildg") < idle + 2 * kField + kPieces);
  REQUIRE(shell.lockstep(0, "gauge convert large.ildg large.openqcd").status == 0);

  const nlohmann::json digest =
      shell.lockstep(0, "gauge measure large.h5 --backend cpu --json").json()["digest"];
  for (const std::string name : {"large.h5", "large.ildg", "large.openqcd"}) {
    CAPTURE(name);
    CHECK(peak_bytes(shell, "gauge measure " + name) < idle + kField + kPieces);
    const auto split =
        shell.lockstep(3, "gauge measure --backend cpu --grid 1,1,3,1 --json " + name);
    CHECK(split.json()["digest"] == digest);
  }
}

}  // namespace
}  // namespace lockstep::test
