/// Implements `Fiber` with the C library's user contexts.

#include "exec/fiber.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>
#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace lockstep::exec {
namespace {

/// A fiber gets the usual size of a thread's stack. Only the pages that it touches take memory.
constexpr std::size_t kStackBytes = std::size_t{8} << 20;
constexpr std::size_t kGuardBytes = std::size_t{64} << 10;

/// The address sanitizer must be told before and after each change of stack, or it reports errors
/// that aren't there once an exception is thrown.
void announce_stack([[maybe_unused]] const stack_t& next) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(nullptr, next.ss_sp, next.ss_size);
#endif
}

/// Returns the stack that was left, if the sanitizer runs.
stack_t confirm_stack() {
  const void* bottom = nullptr;
  stack_t left{};
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(nullptr, &bottom, &left.ss_size);
#endif
  left.ss_sp = const_cast<void*>(bottom);
  return left;
}

}  // namespace

Fiber::Fiber(std::function<void(const TakeTurns&)> body)
    : body_(std::move(body)),
      stack_(mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0)) {
  if (stack_ == MAP_FAILED) {
    throw std::bad_alloc();
  }
  mprotect(stack_, kGuardBytes, PROT_NONE);
  getcontext(&own_);
  own_.uc_stack = {.ss_sp = stack_, .ss_size = kStackBytes};
  own_.uc_link = &caller_;
  // `makecontext` passes only arguments of the size of an int.
  const auto address = reinterpret_cast<std::uintptr_t>(this);
  makecontext(&own_, reinterpret_cast<void (*)()>(enter), 2, static_cast<unsigned>(address >> 32),
              static_cast<unsigned>(address));
}

Fiber::~Fiber() { munmap(stack_, kStackBytes); }

void Fiber::enter(unsigned high, unsigned low) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Fiber& fiber = *reinterpret_cast<Fiber*>(std::uintptr_t{high} << 32 | low);
  fiber.callers_stack_ = confirm_stack();
  try {
    fiber.body_([&](const std::function<bool()>& is_ready) { fiber.wait_until(is_ready); });
  } catch (...) {
    fiber.failure_ = std::current_exception();
  }
  fiber.has_ended_ = true;
  announce_stack(fiber.callers_stack_);
}

void Fiber::resume() {
  if (!has_ended_ && (is_ready_ == nullptr || (*is_ready_)())) {
    is_ready_ = nullptr;
    announce_stack({.ss_sp = stack_, .ss_size = kStackBytes});
    swapcontext(&caller_, &own_);
    confirm_stack();
  }
}

void Fiber::wait_until(const std::function<bool()>& is_ready) {
  // The C++ runtime keeps one stack of exceptions for each thread, so a fiber that is throwing or
  // handling one must keep the thread.
  if (std::uncaught_exceptions() > 0 || std::current_exception() != nullptr) {
    while (!is_ready()) {
    }
    return;
  }
  is_ready_ = &is_ready;
  announce_stack(callers_stack_);
  swapcontext(&own_, &caller_);
  confirm_stack();
}

}  // namespace lockstep::exec
