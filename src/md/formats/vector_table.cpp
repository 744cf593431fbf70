/// Writes per-atom vectors, such as forces, as a plain text table.
#include <fmt/format.h>

#include <cstddef>
#include <span>
#include <string>

#include "io/parallel/raw_file.hpp"
#include "lockstep/md/files.hpp"

namespace lockstep::md {

void write_vectors(const comm::Communicator& ranks, const std::string& path,
                   std::span<const double> values) {
  io::write_text(ranks, path, [&] {
    std::string text;
    for (std::size_t i = 0; i + 2 < values.size(); i += 3) {
      text += fmt::format("{:.16e} {:.16e} {:.16e}\n", values[i], values[i + 1], values[i + 2]);
    }
    return text;
  });
}

}  // namespace lockstep::md
