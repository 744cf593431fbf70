/// Reads one file. Each rank takes a stretch of its lines, in the ranks' order, and its threads
/// parse that a piece at a time. Every rank makes every call.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sparse/engine.hpp"
#include "sparse/lines.hpp"
#include "sparse/names.hpp"
#include "sparse/source_text.hpp"

namespace lockstep::sparse {

/// One rank's part of a file.
struct Stretch {
  EntryPieces pieces;
  /// Entries whose ids are not final yet. Their names' numbers are those of `names`.
  std::vector<HostEntries> waiting;
  NameTable names;
  NameTable strays;
  std::string stray_fault;  ///< What is wrong with the first of them, if they are slips.
  std::vector<Word> array_values;
  /// A graph's vertices that may have no edge.
  std::vector<Word> other_vertices;

  Word lines = 0;
  Word entries = 0;
  Word lines_before = 0;  ///< On the ranks before this one.
  Shape highest;          ///< The highest ids.
  bool has_id_zero = false;
  bool has_weights = false;
  bool has_zeros = false;  ///< Among an array's values.
  bool mirrored_upper = false;
  bool mirrored_lower = false;

  std::string cut_line;     ///< What is wrong with the file's last line, if that has no end.
  std::string names_fault;  ///< The error thrown, if it was only that an id is a name.

  /// Sends entries with their final ids to the device.
  void keep(exec::Device& device, const HostEntries& host, const NarrowEntries& narrow);
};

class Reader {
 public:
  /// Reads the header.
  Reader(const comm::Context& context, const std::string& path, Purpose purpose,
         const ReadOptions& options);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Purpose purpose() const { return purpose_; }
  Header& header() { return header_; }
  [[nodiscard]] const Header& header() const { return header_; }
  Stretch& own() { return own_; }
  [[nodiscard]] const Stretch& own() const { return own_; }
  /// On all ranks together.
  [[nodiscard]] Word lines() const { return lines_; }

  /// Reads all the entries, anew if it has before. False if an id turns out to be a name.
  bool parse();

 private:
  [[nodiscard]] const comm::Communicator& ranks() const { return context_->ranks(); }
  void check_purpose() const;
  void parse_own_stretch(Word size);
  void parse_scattered(Word packed_size);
  void parse_piece(const SourceText::Piece& piece);
  void keep(Parsed& part);
  void check_room() const;
  void check_count() const;
  [[nodiscard]] bool has_names_among_numbers() const;
  void place_array_values();

  const comm::Context* context_;
  std::string path_;
  Purpose purpose_;
  std::unique_ptr<SourceText> text_;
  Header header_;

  std::vector<Parsed> parts_;
  Stretch own_;
  Word lines_ = 0;
  Word device_room_ = 0;  ///< The bytes that were free when the parsing began.
  Word host_room_ = 0;
};

}  // namespace lockstep::sparse
