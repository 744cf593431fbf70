/// The checks of options that the tasks share.
#pragma once

#include "lockstep/error.hpp"
#include "lockstep/sparse/tasks.hpp"

namespace lockstep::sparse {

/// Checks each of a task's options against its range.
template <class Task>
void validate_options(Task task) {
  io::validate(parameters_of(task));
}

inline void check_sharing(const Sharing& sharing) {
  if (sharing.form == Sharing::Form::replicated && sharing.batch_entries > 0) {
    throw InputError("--batch has no effect with --form replicated");
  }
  if (sharing.form == Sharing::Form::replicated &&
      sharing.partition != Sharing::Partition::automatic) {
    throw InputError("--partition has no effect with --form replicated");
  }
}

}  // namespace lockstep::sparse
