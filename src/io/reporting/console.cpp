/// The observer that prints notices, warnings and progress to standard error.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <optional>
#include <utility>

#include "exec/clock.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::io {
namespace {

std::string as_clock(double seconds) {
  const auto whole = std::llround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// Prints with `fputs`, which unlike `fmt::print` doesn't throw, so that a closed log can't end a
/// run.
class Console {
 public:
  explicit Console(std::string program) : program_(std::move(program)) {}
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { close_line(); }

  void notify(const std::string& notice) {
    close_line();
    std::fputs(fmt::format("{}: {}\n", program_, notice).c_str(), stderr);
  }

  /// The first call about a piece of work starts the clock.
  void show(const Progress& progress) {
    const auto& [done, total, unit, detail, may_end_early] = progress;
    const bool has_gone_back = done < std::exchange(latest_, done);
    if (!first_ || has_gone_back || unit != unit_) {
      close_line();
      first_ = done;
      unit_ = unit;
      start_ = printed_ = exec::WallClock::now();
      return;
    }
    // A log file gets a line every few seconds at first, and later every minute.
    const double seconds = exec::seconds_since(start_);
    const double interval = is_terminal_ ? 0.2 : std::clamp(seconds / 10, 3.0, 60.0);
    if (done < total && exec::seconds_since(printed_) < interval) {
      return;
    }
    printed_ = exec::WallClock::now();
    const double rate = static_cast<double>(done - *first_) / seconds;
    is_line_open_ = is_terminal_ && done < total;
    const std::string line = fmt::format(
        "{}{}/{} {}, {:.4g}/s, {}{} left{}{}", is_terminal_ ? "\r\033[K" : "", done, total, unit,
        rate, may_end_early ? "at most " : "", as_clock(static_cast<double>(total - done) / rate),
        detail.empty() ? "" : ", " + detail, is_line_open_ ? "" : "\n");
    std::fputs(line.c_str(), stderr);
  }

 private:
  void close_line() {
    if (std::exchange(is_line_open_, false)) {
      std::fputc('\n', stderr);
    }
  }

  std::string program_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_line_open_ = false;
  std::optional<std::uint64_t> first_;
  std::uint64_t latest_ = 0;
  std::string unit_;
  exec::WallClock::time_point start_;
  exec::WallClock::time_point printed_;
};

}  // namespace

Observer console(const comm::Communicator& ranks, const std::string& program) {
  if (!ranks.is_root()) {
    return {};
  }
  const auto shared = std::make_shared<Console>(program);
  return {[shared](const std::string& notice) { shared->notify(notice); },
          [shared](const Progress& progress) { shared->show(progress); },
          [shared](const std::string& warning) { shared->notify("warning: " + warning); }};
}

}  // namespace lockstep::io
