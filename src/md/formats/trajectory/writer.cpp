/// Chooses a trajectory's format, and keeps its file in step with the checkpoints.
#include "md/formats/trajectory/writer.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>
#include <utility>

#include "io/parallel/raw_file.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"

namespace lockstep::md {
namespace {

std::uint64_t checksum_of(std::string_view frame) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(frame.data()), frame.size());
}

TrajectoryMark with_bytes(TrajectoryMark mark, const TrajectoryLayout& layout) {
  if (mark.frames > 0 && mark.end == 0) {
    const std::uint64_t size =
        kDcd.frame(layout, {std::vector<double>(3 * layout.names.size())}).size();
    mark.end = kDcd.header(layout, 0).size() + mark.frames * size;
    mark.begin = mark.end - size;
  }
  return mark;
}

/// Creates the file if the trajectory is new, and returns the path.
std::string prepare(const comm::Communicator& ranks, const std::string& path,
                    const TrajectoryLayout& layout, const TrajectoryMark& mark) {
  if (mark.frames == 0) {
    io::write_text(ranks, path, [&] { return format_for(path).header(layout, 0); });
  }
  return path;
}

}  // namespace

const TrajectoryFormat& format_for(const std::string& path) {
  const std::string extension = io::lower_case(std::filesystem::path(path).extension().string());
  const auto is_one_of = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, extension) > 0;
  };
  if (is_one_of({".mdcrd", ".crd", ".trr", ".xyz", ".h5", ".gro", ".cif", ".gz"})) {
    throw InputError(fmt::format(
        "{}: a {} file can't be written; --trajectory is a DCD file, or ends in .xtc, .nc or .pdb",
        path, extension));
  }
  if (is_one_of({".nc", ".ncdf", ".netcdf"})) {
    return kAmberNetcdf;
  }
  if (extension == ".pdb") {
    return kPdbModels;
  }
  return extension == ".xtc" ? kXtc : kDcd;
}

void require_frames(const comm::Communicator& ranks, const std::string& path,
                    const TrajectoryLayout& layout, const TrajectoryMark& mark) {
  if (!io::exists(ranks, path)) {
    throw InputError(
        fmt::format("{}: is missing, and held the run's {} frames; put it back, or name a new "
                    "--trajectory for the frames to come",
                    path, mark.frames));
  }
  const io::GrowingFile file(ranks, path);
  const auto [frames, checksum, begin, end] = with_bytes(mark, layout);
  if (file.size() < end || begin >= end || !has_own_header(ranks, path, layout) ||
      checksum_of(file.read(begin, end - begin)) != checksum) {
    throw InputError(
        fmt::format("{}: doesn't hold the {} frames that the run file records; put that trajectory "
                    "back, or name a new --trajectory for the frames to come",
                    path, frames));
  }
}

bool has_own_header(const comm::Communicator& ranks, const std::string& path,
                    const TrajectoryLayout& layout) {
  const auto [offset, bytes] = format_for(path).signature(layout);
  const io::GrowingFile file(ranks, path);
  return file.size() == 0 || file.read(offset, bytes.size()) == bytes;
}

TrajectoryWriter::TrajectoryWriter(const comm::Communicator& ranks, const std::string& path,
                                   TrajectoryLayout layout, const TrajectoryMark& mark)
    : format_(&format_for(path)),
      layout_(std::move(layout)),
      mark_(with_bytes(mark, layout_)),
      file_(ranks, prepare(ranks, path, layout_, mark)) {
  if (mark_.frames > 0) {
    const std::uint64_t size = mark_.end - mark_.begin;
    frames_cut_ = (file_.size() - mark_.end + size / 10) / size;
    file_.overwrite(0, format_->header(layout_, mark_.frames));
    file_.cut(mark_.end);
  }
}

void TrajectoryWriter::add(Frame frame) {
  frame.index = mark_.frames;
  const std::string bytes = format_->frame(layout_, frame);
  file_.append(bytes);
  mark_ = {mark_.frames + 1, checksum_of(bytes), file_.size() - bytes.size(), file_.size()};
  file_.overwrite(0, format_->header(layout_, mark_.frames));
}

TrajectoryMark TrajectoryWriter::mark() const {
  file_.sync();
  return mark_;
}

}  // namespace lockstep::md
