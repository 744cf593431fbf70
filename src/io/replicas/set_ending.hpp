/// How a run file shows that it is a set's.
#pragma once

namespace lockstep::io {

/// A set's application is that of its replicas, with this ending.
inline constexpr const char* kSetEnding = " replicas";

}  // namespace lockstep::io
