/// Progress on standard error: one line that updates on a terminal, and plain lines elsewhere.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace lockstep::app {

class Progress {
 public:
  /// `unit` is what is counted, such as "updates".
  Progress(bool prints, std::string unit);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// The first call starts the clock.
  void show(std::uint64_t done, std::uint64_t total, const std::string& detail = {});

  /// From the first call to the last.
  [[nodiscard]] double seconds() const;

 private:
  using Clock = std::chrono::steady_clock;

  bool prints_;
  bool terminal_;
  std::string unit_;
  bool started_ = false;
  bool line_open_ = false;
  std::uint64_t first_ = 0;
  Clock::time_point start_;
  Clock::time_point latest_;
  Clock::time_point printed_;
};

}  // namespace lockstep::app
