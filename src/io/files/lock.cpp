/// Takes and releases an `fcntl` lock on a lock file, in which the holder writes its name.

#include "io/files/lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <thread>

#include "exec/clock.hpp"
#include "exec/device/machine.hpp"
#include "io/files/output_error.hpp"

namespace lockstep::io {
namespace {

/// A job that was just killed may take a moment to release its lock.
constexpr double kLockTimeoutSeconds = 2;
constexpr std::string_view kHolderPrefix = "process ";

/// Whether `name` still refers to the open file. The last holder may have removed the file after
/// this process opened it.
bool still_named(int descriptor, const std::string& name) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(name.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

std::string this_process() {
  const char* job = std::getenv("SLURM_JOB_ID");  // NOLINT(concurrency-mt-unsafe)
  return fmt::format("{}{} on {}{}{}", kHolderPrefix, getpid(), exec::host_name(),
                     job != nullptr ? ", SLURM job " : "", job != nullptr ? job : "");
}

std::string holder_in(int descriptor) {
  std::string text(256, '\0');
  text.resize(std::max<ssize_t>(pread(descriptor, text.data(), text.size(), 0), 0));
  std::erase_if(text, [](char letter) { return letter < ' '; });
  return text;
}

}  // namespace

Lock::Lock(const std::string& path) : name_(path + ".lock") {
  const exec::WallClock::time_point start = exec::WallClock::now();
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    descriptor_ = open(name_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) {
      const int failure = errno;
      refuse_output(access(name_.c_str(), F_OK) == 0 ? name_ : path, failure);
    }
    struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    is_held_ = fcntl(descriptor_, F_SETLK, &whole) == 0;
    if (is_held_ ? still_named(descriptor_, name_) : errno != EAGAIN && errno != EACCES) {
      break;
    }
    const std::string holder = holder_in(descriptor_);
    close(descriptor_);
    if (exec::seconds_since(start) > kLockTimeoutSeconds) {
      throw InputError(fmt::format(
          "{}: is locked: it is in use by another job{}; wait for that to end, or name another "
          "file",
          path, holder.empty() ? "" : " (" + holder + ")"));
    }
  }
  if (const std::string last = holder_in(descriptor_);
      !last.empty() && !last.starts_with(kHolderPrefix)) {
    close(descriptor_);
    throw InputError(
        fmt::format("{}: is not Lockstep's, and the lock on {} needs that name", name_, path));
  }
  fchmod(descriptor_, 0666);  // If this job is killed, another user may resume the run.
  // The holder's name serves only an error message, so a failed write is ignored.
  const std::string holder = this_process() + '\n';
  [[maybe_unused]] const bool is_named =
      ftruncate(descriptor_, 0) == 0 && pwrite(descriptor_, holder.data(), holder.size(), 0) > 0;
}

bool Lock::seems_free(const std::string& path) {
  const int descriptor = open((path + ".lock").c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0) {
    return false;
  }
  struct flock whole{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  const bool is_free = fcntl(descriptor, F_GETLK, &whole) == 0 && whole.l_type == F_UNLCK;
  close(descriptor);
  return is_free;
}

Lock::~Lock() {
  if (still_named(descriptor_, name_)) {
    unlink(name_.c_str());
  }
  close(descriptor_);
}

}  // namespace lockstep::io
