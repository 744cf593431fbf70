/// Reads alignments from text, for the tests of the readers.
#pragma once

#include <string>
#include <vector>

#include "lockstep/error.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {

using Positions = std::vector<std::int64_t>;

/// Returns the sequences, each followed by a space.
inline std::string sequences_of(const Alignment& alignment) {
  std::string text;
  for (int n = 0; n < alignment.depth(); ++n) {
    text += alignment.text(n);
    text += ' ';
  }
  return text;
}

inline potts::LoadedAlignment load(const std::string& name, const std::string& text,
                                   const potts::ReadOptions& options = {}) {
  const Scratch folder;
  return read_alignment(
      world(), name.ends_with(".gz") ? folder.write_gzip(name, text) : folder.write(name, text),
      options);
}

inline std::string load_refusal(const std::string& name, const std::string& text,
                                const potts::ReadOptions& options = {}) {
  return message_of<InputError>([&] { load(name, text, options); });
}

inline std::string notices_of(const potts::LoadedAlignment& loaded) {
  std::string all;
  for (const std::string& notice : loaded.notices) {
    all += notice;
  }
  return all;
}

}  // namespace lockstep::test
