/// How a long computation reports notices, warnings and progress to its caller.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::io {

/// Receives a message for the user.
using Notify = std::function<void(const std::string&)>;

/// How far a run has come.
struct Progress {
  std::uint64_t done;
  std::uint64_t total;
  std::string unit;            ///< What `done` and `total` count, such as "updates".
  std::string detail;          ///< The latest values, such as "plaquette 0.593". It may be empty.
  bool may_end_early = false;  ///< Whether `total` is only a limit.
};

namespace detail {

inline void ignore_notice(const std::string& /*notice*/) {}
inline void ignore_progress(const Progress& /*progress*/) {}

}  // namespace detail

/// A caller's callbacks, which are called on every rank. To end the work from a callback, throw on
/// all ranks.
struct Observer {
  Notify notify = detail::ignore_notice;
  /// Called before the first step, and then after each step, or a few times a second if the steps
  /// are short.
  std::function<void(const Progress&)> progress = detail::ignore_progress;
  /// Receives warnings, which bear on trusting the result. If `warn` is null, `notify` receives the
  /// warnings too.
  Notify warn;
  /// Called once a long run has accepted its options and inputs, before it writes anything. It may
  /// be null.
  std::function<void()> begins;
  /// Asked at each safe point of a long run. If any rank answers true, the run saves a checkpoint
  /// and throws `Stopped`. It may be null.
  std::function<bool()> asks_to_stop;
  /// Whether the caller takes the result's data in memory. If so, a command writes no file that it
  /// wasn't given a name for, and a gauge run's result holds its last links.
  bool takes_data = false;
};

/// Passes one computation's messages to an `Observer`, and keeps the warnings for the result.
/// Copies of a log share the warnings.
class Log {
 public:
  explicit Log(const Observer& observer = {});

  /// Reports what the computation has read, has chosen or is doing.
  void note(const std::string& notice) const;
  /// Reports a reason to doubt the result. A repeated warning is reported only once.
  void warn(const std::string& warning) const;
  void warn(const std::vector<std::string>& warnings) const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return *warnings_; }

 private:
  Notify notify_;
  Notify warn_;
  std::shared_ptr<std::vector<std::string>> warnings_;
};

/// Returns an observer with which the root prints to standard error. Notices and warnings follow
/// the program's name. Progress comes with its rate and the time left, as one updating line on a
/// terminal and as separate lines elsewhere.
Observer console(const comm::Communicator& ranks, const std::string& program);

/// Where a console prints, if not to standard error.
struct Screen {
  Notify write;          ///< Takes the text as it is, with its line ends.
  bool redraws = false;  ///< Whether a carriage return goes back to the start of the line.
  /// Work that ends within this many seconds shows no progress.
  double patience = 0;
};

Observer console(const comm::Communicator& ranks, const std::string& program, Screen screen);

}  // namespace lockstep::io
