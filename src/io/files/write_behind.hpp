/// Lets the disk work while a large file is still being written.
#pragma once

#include <string>
#include <thread>

namespace lockstep::io {

/// Returns a thread that keeps asking the kernel to write back the file's dirty pages, so that
/// little is left for the final sync. The requests are only hints, and the final sync reports any
/// error.
std::jthread write_behind(const std::string& path);

}  // namespace lockstep::io
