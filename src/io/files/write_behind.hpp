/// Lets the disk work while a large file is still being written.
#pragma once

#include <string>
#include <thread>

namespace lockstep::io {

/// As long as it lives, the thread keeps asking the kernel to start writing the file's changed
/// pages, so that little is left for the final sync. It is only a hint, and that sync finds any
/// error.
std::jthread write_behind(const std::string& path);

}  // namespace lockstep::io
