/// Named ranges for profilers.
#pragma once

namespace lockstep::exec {

/// An NVTX range that lasts as long as the object. It does nothing in a CPU-only build.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();
};

}  // namespace lockstep::exec
