/// The observer that prints notices, warnings and progress for people.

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

class Console {
 public:
  Console(std::string program, Screen screen)
      : program_(std::move(program)), screen_(std::move(screen)) {}
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { close_line(); }

  void notify(const std::string& notice) {
    close_line();
    screen_.write(fmt::format("{}: {}\n", program_, notice));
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
    const double interval = screen_.redraws ? 0.2 : std::clamp(seconds / 10, 3.0, 60.0);
    if (seconds < screen_.patience || (done < total && exec::seconds_since(printed_) < interval)) {
      return;
    }
    printed_ = exec::WallClock::now();
    const double rate = static_cast<double>(done - *first_) / seconds;
    const std::string line = fmt::format(
        "{}/{} {}, {:.4g}/s, {}{} left{}", done, total, unit, rate, may_end_early ? "at most " : "",
        as_clock(static_cast<double>(total - done) / rate), detail.empty() ? "" : ", " + detail);
    // Blanks cover the rest of an open line, since a notebook knows no code that clears one.
    const bool stays_open = screen_.redraws && done < total;
    screen_.write(fmt::format("{}{:<{}}{}", screen_.redraws ? "\r" : "", line, open_width_,
                              stays_open ? "" : "\n"));
    open_width_ = stays_open ? line.size() : 0;
  }

 private:
  void close_line() {
    if (std::exchange(open_width_, 0) > 0) {
      screen_.write("\n");
    }
  }

  std::string program_;
  Screen screen_;
  std::size_t open_width_ = 0;  ///< The length of the line that is still to be redrawn, or 0.
  std::optional<std::uint64_t> first_;
  std::uint64_t latest_ = 0;
  std::string unit_;
  exec::WallClock::time_point start_;
  exec::WallClock::time_point printed_;
};

}  // namespace

Observer console(const comm::Communicator& ranks, const std::string& program) {
  // Unlike `fmt::print`, `fputs` doesn't throw, so a closed log can't end a run.
  return console(ranks, program,
                 {.write = [](const std::string& text) { std::fputs(text.c_str(), stderr); },
                  .redraws = isatty(STDERR_FILENO) != 0});
}

Observer console(const comm::Communicator& ranks, const std::string& program, Screen screen) {
  if (!ranks.is_root()) {
    return {};
  }
  const auto shared = std::make_shared<Console>(program, std::move(screen));
  return {[shared](const std::string& notice) { shared->notify(notice); },
          [shared](const Progress& progress) { shared->show(progress); },
          [shared](const std::string& warning) { shared->notify("warning: " + warning); }};
}

}  // namespace lockstep::io
