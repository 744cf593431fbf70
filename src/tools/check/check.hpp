/// The two halves of `lockstep check`. Every rank makes every call, and gets the same findings.
#pragma once

#include "lockstep/reduce/digest.hpp"
#include "tools/commands.hpp"
#include "tools/rank_info.hpp"

namespace lockstep::tools {

struct Findings {
  std::vector<std::string> faults;  ///< Reasons why results can't be trusted on this allocation.
  /// Reasons why results may come slowly, or depend on the rank count.
  std::vector<std::string> warnings;
};

/// Times and verifies messages between pairs of ranks.
void check_links(const comm::Context& context, const io::Log& log,
                 const std::vector<RankInfo>& infos, io::Report& report, Findings& findings);

/// Runs each application on each rank alone, and then on all ranks together. Returns the digest of
/// the runs on all ranks.
reduce::Digest check_applications(const comm::Context& context, const io::Log& log,
                                  const std::vector<RankInfo>& infos, io::Report& report,
                                  Findings& findings);

}  // namespace lockstep::tools
