/// How long work tells its caller what is going on.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::io {

/// Receives what a user should know.
using Notify = std::function<void(const std::string&)>;

struct Progress {
  std::uint64_t done;
  std::uint64_t total;
  std::string unit;            ///< What those count, such as "updates".
  std::string detail;          ///< The latest values, such as "plaquette 0.593". It may be empty.
  bool may_end_early = false;  ///< Whether `total` is only a limit.
};

namespace detail {

inline void ignore_notice(const std::string& /*notice*/) {}
inline void ignore_progress(const Progress& /*progress*/) {}

}  // namespace detail

/// Called on every rank. To end the work, throw on all of them.
struct Observer {
  Notify notify = detail::ignore_notice;
  /// Before the first step, and then after each, or a few times a second if they are short.
  std::function<void(const Progress&)> progress = detail::ignore_progress;
  /// For what bears on trusting the result. If it is null, `notify` gets the warnings too.
  Notify warn;
};

/// What one call tells its user, with the warnings kept for its result. Copies share those.
class Log {
 public:
  explicit Log(const Observer& observer = {});

  /// Says what the call took, chose or is doing.
  void note(const std::string& notice) const;
  /// Says, once however often it comes, what bears on trusting the result.
  void warn(const std::string& warning) const;
  void warn(const std::vector<std::string>& warnings) const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return *warnings_; }

 private:
  Notify notify_;
  Notify warn_;
  std::shared_ptr<std::vector<std::string>> warnings_;
};

/// Has the root print to standard error: notices and warnings after the program's name, and
/// progress with its rate and the time left. That is one line that updates on a terminal, and plain
/// lines elsewhere.
Observer console(const comm::Communicator& ranks, const std::string& program);

}  // namespace lockstep::io
