/// Starts and stops MPI around the sessions, and frees memory between calls.
#include "runtime.hpp"

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <exception>
#include <utility>

#include "comm/launcher.hpp"
#include "lockstep/error.hpp"

namespace lockstep::python {

Runtime& Runtime::instance() {
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
  static Runtime& runtime = *new Runtime;
  return runtime;
}

bool Runtime::is_forked() const { return process_ != 0 && process_ != getpid(); }

Session& Runtime::open(const std::function<int()>& handle) {
  std::unique_ptr<Session> session;
  run([&] {
    owns_mpi_ = comm::start_mpi_as_guest() || owns_mpi_;
    session = std::make_unique<Session>(handle());
  });
  if (std::exchange(process_, getpid()) == 0) {
    // These functions run in reverse order, so this one comes before mpi4py finalises its MPI.
    Py_AtExit([] { instance().shut_down(); });
  }
  return *sessions_.emplace_back(std::move(session));
}

void Runtime::run(const std::function<void()>& work) {
  if (is_forked()) {
    throw Error(
        "neither MPI nor CUDA survives a fork of the process that has used them; start workers "
        "with multiprocessing's method spawn");
  }
  std::exception_ptr failure;
  ++running_;
  try {
    const nanobind::gil_scoped_release unlocked;
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  --running_;
  free_garbage();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

std::uint64_t Runtime::hold(std::shared_ptr<const void> memory, exec::Device* gpu) {
  held_.emplace(++tokens_, Held{std::move(memory), gpu});
  return tokens_;
}

void Runtime::release(std::uint64_t token) noexcept {
  released_.push_back(token);
  free_garbage();
}

void Runtime::drop(Session& session, std::uint64_t simulation) noexcept {
  dropped_.emplace_back(&session, simulation);
  free_garbage();
}

void Runtime::free_garbage() noexcept {
  if (running_ > 0 || is_forked()) {
    return;
  }
  try {
    for (const std::uint64_t token : std::exchange(released_, {})) {
      if (const auto held = held_.extract(token); held.mapped().gpu != nullptr) {
        held.mapped().gpu->take_over();  // Another library's kernel may still be reading.
      }
    }
    for (const auto& [session, simulation] : std::exchange(dropped_, {})) {
      session->drop(simulation);
      if (session->ranks().size() == 1 && comm::is_mpi_running()) {
        session->free_dropped();
      }
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call meets the GPU's fault.
  }
}

void Runtime::shut_down() noexcept {
  if (running_ > 0 || is_forked()) {
    return;
  }
  // Whoever started MPI decides how long ranks wait for each other. If they don't all come, this
  // rank exits without finalising MPI, and the launcher ends the job.
  constexpr double kPatienceSeconds = 3;
  const auto patience = owns_mpi_ && !has_failed_ ? std::nullopt : std::optional(kPatienceSeconds);
  try {
    bool have_all_left = true;
    for (const std::unique_ptr<Session>& session : sessions_) {
      have_all_left = session->leave(patience) && have_all_left;
    }
    // With another's MPI, a slow rank can't tell whether the others gave up waiting for it.
    if (!have_all_left || !owns_mpi_) {
      return;
    }
    held_.clear();
    sessions_.clear();
    comm::stop_mpi_as_guest();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell.
  }
}

}  // namespace lockstep::python
