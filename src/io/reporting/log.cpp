/// Implements `Log`, which forwards messages and keeps each distinct warning.

#include <algorithm>

#include "lockstep/io/observer.hpp"

namespace lockstep::io {

Log::Log(const Observer& observer)
    : notify_(observer.notify),
      warn_(observer.warn ? observer.warn : observer.notify),
      warnings_(std::make_shared<std::vector<std::string>>()) {}

void Log::note(const std::string& notice) const { notify_(notice); }

void Log::warn(const std::string& warning) const {
  if (std::ranges::find(*warnings_, warning) == warnings_->end()) {
    warnings_->push_back(warning);
    warn_(warning);
  }
}

void Log::warn(const std::vector<std::string>& warnings) const {
  for (const std::string& warning : warnings) {
    warn(warning);
  }
}

}  // namespace lockstep::io
