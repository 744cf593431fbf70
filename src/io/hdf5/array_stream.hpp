/// Reads an array of a run file without holding it.
#pragma once

#include <memory>
#include <string>

#include "io/parallel/two_phase.hpp"

namespace lockstep::io {

namespace hdf5 {
class Handle;
}  // namespace hdf5

/// An array of doubles, in a file that a `RunFileReader` has accepted. The file is opened anew, and
/// a running job may have replaced it meanwhile, so only this object's checksum goes with its data.
/// Every rank makes every call.
class ArrayStream {
 public:
  /// Throws a `DamagedFile` unless the array has the shape that this rank's block states.
  ArrayStream(const comm::Communicator& ranks, const std::string& path, std::string name,
              reduce::Block block);

  /// Gives `take` this rank's block, a part at a time, as `stream_two_phase` does.
  void read(const TakePart& take) const;

  /// Throws a `DamagedFile` unless the digest of what was read is the stored checksum.
  void verify(reduce::Digest found) const;

 private:
  const comm::Communicator* ranks_;
  std::string path_;
  std::string name_;
  reduce::Block block_;
  std::shared_ptr<hdf5::Handle> file_;
};

}  // namespace lockstep::io
