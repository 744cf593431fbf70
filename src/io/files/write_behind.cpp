/// Starts the write-back of a file's dirty pages early, with `sync_file_range`.

#include "io/files/write_behind.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>

namespace lockstep::io {

std::jthread write_behind(const std::string& path) {
  return std::jthread([path](const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kPause{20};
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    while (!stop.stop_requested() && sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE) == 0) {
      std::this_thread::sleep_for(kPause);
    }
    close(file);
  });
}

}  // namespace lockstep::io
