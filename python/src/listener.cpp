/// Calls back into Python from a call that has released the GIL.
#include "listener.hpp"

#include "lockstep/error.hpp"
#include "tensors.hpp"

namespace lockstep::python {

Listener::Listener(nb::handle listener, const comm::Communicator& ranks)
    : listener_(listener),
      ranks_(&ranks),
      is_quiet_(nb::cast<bool>(listener.attr("is_quiet"))),
      draws_progress_(nb::cast<bool>(listener.attr("draws_progress"))),
      takes_progress_(nb::cast<bool>(listener.attr("takes_progress"))),
      redraws_(nb::cast<bool>(listener.attr("redraws"))),
      may_save_(nb::cast<bool>(listener.attr("may_save"))) {}

bool Listener::call(const std::function<void()>& code) {
  const nb::gil_scoped_acquire locked;
  try {
    code();
    return true;
  } catch (const nb::python_error& error) {
    if (listener_.attr("exception").is_none()) {
      listener_.attr("exception") = error.value();
    }
    interrupts_ += error.matches(PyExc_KeyboardInterrupt) ? 1 : 0;
    should_stop_ = true;
    return false;
  }
}

bool Listener::poll() {
  constexpr double kPollSeconds = 0.05;
  if (exec::seconds_since(polled_) >= kPollSeconds) {
    call([&] {
      if (PyErr_CheckSignals() != 0) {
        throw nb::python_error();
      }
      should_stop_ = should_stop_ || nb::cast<int>(listener_.attr("signal")) != 0;
    });
    polled_ = exec::WallClock::now();
  }
  return should_stop_;
}

void Listener::show(const io::Progress& progress) {
  if (takes_progress_ && !should_stop_) {
    call([&] {
      listener_.attr("show")(progress.done, progress.total, bytes_of(progress.unit),
                             bytes_of(progress.detail));
    });
  }
  // The next safe point may be a whole gradient flow away. A lone rank needn't wait for it if there
  // is nothing to save, or if its user insists.
  if (ranks_->size() == 1 && poll() && (!may_save_ || interrupts_ > 1)) {
    throw Stopped("stopped by the caller");
  }
}

io::Observer Listener::observer() {
  constexpr double kPatienceSeconds = 1;
  const io::Observer console =
      io::console(*ranks_, "lockstep",
                  {.write =
                       [this](const std::string& text) {
                         call([&] { listener_.attr("write")(bytes_of(text)); });
                       },
                   .redraws = redraws_,
                   .patience = kPatienceSeconds});
  return {.notify = is_quiet_ ? io::Observer().notify : console.notify,
          .progress =
              [this, draw = console.progress](const io::Progress& progress) {
                if (draws_progress_) {
                  draw(progress);
                }
                show(progress);
              },
          .warn =
              [this](const std::string& warning) {
                if (ranks_->is_root()) {
                  call([&] { listener_.attr("warn")(bytes_of(warning)); });
                }
              },
          .asks_to_stop = [this] { return poll(); },
          .takes_data = true};
}

}  // namespace lockstep::python
