/// Reads a list of alignments, and names them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lockstep/io/observer.hpp"

namespace lockstep::potts {

struct ListedAlignment {
  std::string path;
  /// The file's name without its extension. Where those are alike, the extension or the folders are
  /// added, as in "PF00076-full".
  std::string name;
};

/// Reads one path from each line, but for blank lines and those that begin with #. A relative path
/// may lead from the working folder or from the list's, but not to two files. A file that is among
/// `named`, by name and path, keeps that name. Every rank makes the call.
std::vector<ListedAlignment> read_alignment_list(const comm::Communicator& ranks,
                                                 const std::string& path,
                                                 const std::map<std::string, std::string>& named,
                                                 const io::Log& log);

}  // namespace lockstep::potts
