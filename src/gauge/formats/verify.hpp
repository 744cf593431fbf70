/// Verifies and measures a file without keeping its links.
#pragma once

#include "lockstep/gauge/measure.hpp"

namespace lockstep::gauge {

struct VerifiedFile {
  LoadedFile file;        ///< Its configuration has no links.
  reduce::Digest digest;  ///< What `LoadedFile::digest` would give with the links.
};

/// Does what `read_configuration` does, but the host holds only a few pieces of the file at a time.
/// Every rank makes the call.
VerifiedFile verify_file(const comm::Context& context, const std::string& path,
                         const comm::Split& split, const FileHints& hints);

/// Describes a verified file as `measure_file` does.
MeasureResult result_of(const LoadedFile& file, reduce::Digest digest);

}  // namespace lockstep::gauge
