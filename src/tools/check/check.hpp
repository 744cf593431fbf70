/// The two halves of `lockstep check`. Every rank calls them, and gets the same findings.
#pragma once

#include "lockstep/reduce/digest.hpp"
#include "tools/commands.hpp"
#include "tools/rank_info.hpp"

namespace lockstep::tools {

struct Findings {
  std::vector<std::string> faults;    ///< Results here can't be trusted.
  std::vector<std::string> warnings;  ///< They can, but come slowly or depend on the rank count.
};

/// Times and verifies messages between pairs of ranks.
void check_links(const comm::Context& context, const io::Log& log,
                 const std::vector<RankInfo>& infos, io::Report& report, Findings& findings);

/// Runs each application on each rank by itself and then on all. Returns the digest of the latter.
reduce::Digest check_applications(const comm::Context& context, const io::Log& log,
                                  const std::vector<RankInfo>& infos, io::Report& report,
                                  Findings& findings);

}  // namespace lockstep::tools
