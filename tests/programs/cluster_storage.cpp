/// A library for LD_PRELOAD that makes the working folder behave like a cluster's file system.
/// Environment variables choose how:
///
///   STORAGE_LOG           the file that gets a line "CALL NUMBER NAME" for each access
///   STORAGE_NO_FALLOCATE  `fallocate` is not supported
///   STORAGE_WRITES        the disk is full for each rank after this many of its writes
///   STORAGE_NAME_CACHE    ranks other than 0 remember which file a name led to, as NFS clients do
///   STORAGE_KILL          the process is killed when it first syncs a temporary file
///   STORAGE_SYNC_SECONDS  a folder's sync takes this long, on a clock that ticks at each reading
///   STORAGE_CGROUPS       the folder that stands for / in the paths of control groups
#undef _FORTIFY_SOURCE  // The fortified headers define some of these functions themselves.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>

namespace {

const char* setting(const char* name) {
  return std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// Returns an open file's name within the working folder, or nothing if it lies elsewhere.
std::string name_of(int file) {
  std::error_code unknown;
  const auto path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file), unknown);
  return path.parent_path() == std::filesystem::current_path() ? path.filename() : "";
}

void record(const std::string& call, std::int64_t number, const std::string& name) {
  if (const char* path = setting("STORAGE_LOG"); path != nullptr && !name.empty()) {
    const std::string line = call + " " + std::to_string(number) + " " + name + "\n";
    const int file = openat(AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT, 0666);
    [[maybe_unused]] const ssize_t written = write(file, line.data(), line.size());
    close(file);
  }
}

ssize_t recorded(const char* call, int file, ssize_t bytes) {
  const int failure = errno;
  record(call, bytes, name_of(file));
  errno = failure;
  return bytes;
}

bool is_full(int file) {
  static std::atomic<long> writes = 0;
  const char* limit = setting("STORAGE_WRITES");
  const bool full = limit != nullptr && name_of(file).ends_with(".partial") &&
                    ++writes > std::strtol(limit, nullptr, 10);
  errno = full ? ENOSPC : errno;
  return full;
}

std::atomic<long>& clock_seconds() {
  static std::atomic<long> seconds = 0;
  return seconds;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  if (setting("STORAGE_SYNC_SECONDS") != nullptr) {
    return time_point(seconds(clock_seconds() += 5));
  }
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time_point(seconds(time.tv_sec) + nanoseconds(time.tv_nsec));
}

extern "C" int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const char* rank = setting("OMPI_COMM_WORLD_RANK");
  if (setting("STORAGE_NAME_CACHE") != nullptr && rank != nullptr && std::string(rank) != "0" &&
      std::string(path).ends_with(".partial")) {
    static std::map<std::string, int> cached;
    const int known = cached.try_emplace(path, openat(AT_FDCWD, path, O_RDONLY)).first->second;
    return openat(AT_FDCWD, ("/proc/self/fd/" + std::to_string(known)).c_str(), flags, mode);
  }
  const int file = openat(AT_FDCWD, path, flags, mode);
  return (flags & O_CREAT) != 0 ? static_cast<int>(recorded("create", file, file)) : file;
}

extern "C" FILE* fopen64(const char* path, const char* mode) {
  std::string name = path;
  if (const char* root = setting("STORAGE_CGROUPS");
      root != nullptr && (name == "/proc/self/cgroup" || name == "/proc/self/mountinfo" ||
                          name.starts_with("/sys/fs/cgroup"))) {
    name = root + name;
  }
  return real<decltype(fopen64)>("fopen64")(name.c_str(), mode);
}

extern "C" int fallocate(int file, int mode, off_t offset, off_t bytes) {
  if (setting("STORAGE_NO_FALLOCATE") != nullptr) {
    errno = EOPNOTSUPP;
    return -1;
  }
  return real<int(int, int, off_t, off_t)>("fallocate")(file, mode, offset, bytes);
}

extern "C" int fsync(int file) {
  if (setting("STORAGE_KILL") != nullptr && name_of(file).ends_with(".partial")) {
    std::raise(SIGKILL);
  }
  if (const char* seconds = setting("STORAGE_SYNC_SECONDS");
      seconds != nullptr && name_of(file).empty()) {
    record("sync", clock_seconds() += std::strtol(seconds, nullptr, 10), ".");
  }
  return real<int(int)>("fsync")(file);
}

extern "C" ssize_t pwrite(int file, const void* data, size_t bytes, off_t offset) {
  const auto call = real<ssize_t(int, const void*, size_t, off_t)>("pwrite");
  return is_full(file) ? -1 : recorded("write", file, call(file, data, bytes, offset));
}

extern "C" ssize_t pwritev(int file, const iovec* parts, int count, off_t offset) {
  const auto call = real<ssize_t(int, const iovec*, int, off_t)>("pwritev");
  return is_full(file) ? -1 : recorded("write", file, call(file, parts, count, offset));
}

extern "C" ssize_t read(int file, void* data, size_t bytes) {
  return recorded("read", file, real<ssize_t(int, void*, size_t)>("read")(file, data, bytes));
}

extern "C" ssize_t pread(int file, void* data, size_t bytes, off_t offset) {
  const auto call = real<ssize_t(int, void*, size_t, off_t)>("pread");
  return recorded("read", file, call(file, data, bytes, offset));
}

extern "C" ssize_t preadv(int file, const iovec* parts, int count, off_t offset) {
  const auto call = real<ssize_t(int, const iovec*, int, off_t)>("preadv");
  return recorded("read", file, call(file, parts, count, offset));
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
