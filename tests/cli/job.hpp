/// The `lockstep` program in the background, where a test can send it signals.
#pragma once

#include <spawn.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <iterator>
#include <optional>
#include <sstream>
#include <thread>

#include "cli/shell.hpp"

namespace lockstep::test {

/// Polls `done`. Returns false if it isn't true within a minute, which means that something hangs.
template <class Done>
bool wait_until(const Done& done) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!done()) {
    if (std::chrono::steady_clock::now() > limit) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return true;
}

/// A `lockstep` command that runs in the background. A shell's folder can hold only one job at a
/// time.
class Job {
 public:
  Job(const Shell& shell, int ranks, const std::string& words) : shell_(&shell), ranks_(ranks) {
    std::filesystem::remove(shell.folder / "job.pids");
    // A killed launcher leaves its temporary files, so they go into the folder too.
    std::string line = fmt::format(
        "cd '{0}' && export TMPDIR='{0}' OMPI_MCA_btl_vader_backing_directory='{0}' "
        "OMPI_MCA_btl_sm_backing_directory='{0}' && "
        "exec {1} sh -c 'echo $$ >>job.pids; exec \"$@\"' rank '{2}' {3} </dev/null >job.out "
        "2>job.err",
        shell.folder / "", Shell::launcher(ranks), environment("LOCKSTEP_TEST_PROGRAM"), words);
    std::string name = "sh";
    std::string flag = "-c";
    const std::array<char*, 4> arguments{name.data(), flag.data(), line.data(), nullptr};
    REQUIRE(posix_spawnp(&launcher_, "sh", nullptr, nullptr, arguments.data(), environ) == 0);
  }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { kill_all(); }

  [[nodiscard]] pid_t launcher() const { return launcher_; }

  /// The ranks' processes that have started.
  [[nodiscard]] std::vector<pid_t> processes() const {
    std::istringstream lines(read_file(shell_->folder / "job.pids"));
    return {std::istream_iterator<pid_t>(lines), {}};
  }

  [[nodiscard]] bool has_started() const { return std::ssize(processes()) == std::max(ranks_, 1); }

  bool has_ended() {
    if (int status = 0; !status_ && waitpid(launcher_, &status, WNOHANG) == launcher_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return status_.has_value();
  }

  /// Kills the ranks and the launcher with SIGKILL, as a node's failure would.
  void kill_all() {
    if (has_ended()) {
      return;
    }
    for (const pid_t process : processes()) {
      kill(process, SIGKILL);
    }
    kill(launcher_, SIGKILL);
    wait_until([&] { return has_ended(); });
  }

  Outcome wait() {
    REQUIRE(wait_until([&] { return has_ended(); }));
    return {status_.value_or(-1), read_file(shell_->folder / "job.out"),
            read_file(shell_->folder / "job.err")};
  }

 private:
  const Shell* shell_;
  int ranks_;
  pid_t launcher_ = 0;
  std::optional<int> status_;
};

}  // namespace lockstep::test
