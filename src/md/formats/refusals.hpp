/// Collects all that is wrong with a system's file, so that its user hears of it at once.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lockstep/md/system.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

class Refusals {
 public:
  /// The file must outlive this object.
  explicit Refusals(const InputText& file) : file_(&file) {}

  /// Runs one part of a reader, and keeps the reason if that part refuses the file.
  void attempt(const std::function<void()>& read);

  /// Throws one `InputError` with all the reasons, if there are any. Constraints that no run could
  /// meet are then named too, from as much of the system as has been read.
  void throw_any(const System& system = {});

 private:
  const InputText* file_;
  std::vector<std::string> reasons_;
  std::size_t attempts_failed_ = 0;
};

}  // namespace lockstep::md
