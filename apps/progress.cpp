#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace lockstep::app {
namespace {

std::string as_clock(double seconds) {
  const auto whole = std::llround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(bool prints, std::string unit)
    : prints_(prints), terminal_(isatty(STDERR_FILENO) != 0), unit_(std::move(unit)) {}

Progress::~Progress() {
  if (line_open_) {
    std::fputc('\n', stderr);
  }
}

double Progress::seconds() const { return std::chrono::duration<double>(latest_ - start_).count(); }

void Progress::show(std::uint64_t done, std::uint64_t total, const std::string& detail) {
  latest_ = Clock::now();
  if (!started_) {
    started_ = true;
    first_ = done;
    start_ = printed_ = latest_;
    return;
  }
  // A log gets lines at first every few seconds, and later every minute.
  const std::chrono::duration<double> interval(terminal_ ? 0.2
                                                         : std::clamp(seconds() / 10, 3.0, 60.0));
  if (!prints_ || (done < total && latest_ - printed_ < interval)) {
    return;
  }
  printed_ = latest_;
  const double rate = static_cast<double>(done - first_) / seconds();
  line_open_ = terminal_ && done < total;
  const std::string line =
      fmt::format("{}{}/{} {}, {:.4g}/s, {} left{}{}", terminal_ ? "\r\033[K" : "", done, total,
                  unit_, rate, as_clock(static_cast<double>(total - done) / rate),
                  detail.empty() ? "" : ", " + detail, line_open_ ? "" : "\n");
  std::fputs(line.c_str(), stderr);  // The run goes on even if its log is lost.
}

}  // namespace lockstep::app
