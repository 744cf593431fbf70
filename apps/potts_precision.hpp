/// `--contacts`: how many of the best-scored pairs are known contacts.
#pragma once

#include "command.hpp"
#include "lockstep/potts/contacts.hpp"

namespace lockstep::app {

class ContactPrecision {
 public:
  void declare(io::Parameters& parameters);
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Before the fit, so that a bad file is found early.
  void read(const Invocation& invocation, const potts::LoadedAlignment& loaded);
  void add(const potts::Scores& scores, const potts::Alignment& alignment, Report& report) const;

 private:
  std::string path_;
  bool by_residue_ = false;
  potts::Contacts contacts_;
};

}  // namespace lockstep::app
