/// Reads one file in parallel. Each rank takes a range of the lines, in the ranks' order, and its
/// threads parse that range a chunk each at a time. Every rank makes every call.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/text/text_file.hpp"
#include "sparse/formats/hdf5/read_hdf5.hpp"
#include "sparse/formats/local_part.hpp"

namespace lockstep::sparse {

class Reader {
 public:
  /// Reads the header. The observer must outlive the reader.
  Reader(const comm::Context& context, const std::string& path, Purpose purpose,
         const ReadOptions& options, const io::Observer& observer);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Purpose purpose() const { return purpose_; }
  Header& header() { return header_; }
  [[nodiscard]] const Header& header() const { return header_; }
  LocalPart& local() { return local_; }
  [[nodiscard]] const LocalPart& local() const { return local_; }
  /// The number of lines of entries, on all ranks together.
  [[nodiscard]] Index lines() const { return lines_; }

  /// Parses all the entries, from the start if it has done so before. Returns false if the ids were
  /// being read as numbers and turn out to be names.
  bool parse();

 private:
  [[nodiscard]] const comm::Communicator& ranks() const { return context_->ranks(); }
  void check_purpose() const;
  void require_room_for(Index entries, bool is_mirrored) const;
  /// Returns false if the file's first fault only means that the ids are names.
  bool parse_share(Index file_bytes);
  /// Describes the first of the ranks' faults, as "line N: cause". It is empty if there is none.
  [[nodiscard]] std::string describe_first(const std::optional<LineFault>& own) const;
  void parse_piece(const io::TextFile::Piece& piece);
  void add_chunk(ParsedChunk& chunk);
  void check_memory() const;
  void check_count() const;
  [[nodiscard]] bool has_names_among_numbers() const;
  void place_array_values();

  const comm::Context* context_;
  const io::Observer* observer_;
  std::string path_;
  Purpose purpose_;
  /// A reader has one of these two, or neither for data in memory.
  std::unique_ptr<io::TextFile> file_;
  std::unique_ptr<Hdf5Matrix> hdf5_;
  Header header_;

  std::vector<ParsedChunk> chunks_;
  LocalPart local_;
  Index lines_ = 0;
  Index free_device_bytes_ = 0;  ///< The free memory when the parsing began.
  Index free_host_bytes_ = 0;
};

}  // namespace lockstep::sparse
