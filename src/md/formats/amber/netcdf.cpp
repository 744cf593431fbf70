/// Reads Amber's NetCDF restarts and writes its trajectories, through the NetCDF library and in
/// memory.
#include "md/formats/amber/netcdf.hpp"

#include <fmt/format.h>
#include <netcdf.h>
#include <netcdf_mem.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lockstep/error.hpp"
#include "md/formats/amber/units.hpp"
#include "md/formats/trajectory/format.hpp"

namespace lockstep::md {
namespace {

class Restart {
 public:
  explicit Restart(const InputText& file) : file_(&file), bytes_(file.content) {
    check(nc_open_mem("restart", NC_NOWRITE, bytes_.size(), bytes_.data(), &id_));
  }
  Restart(const Restart&) = delete;
  Restart& operator=(const Restart&) = delete;
  ~Restart() { nc_close(id_); }

  /// Returns a variable's values times its scale factor, or none if the file lacks the variable.
  [[nodiscard]] std::vector<double> values(const char* name, double unit) const {
    int variable = 0;
    if (nc_inq_varid(id_, name, &variable) != NC_NOERR) {
      return {};
    }
    int rank = 0;
    check(nc_inq_varndims(id_, variable, &rank));
    std::vector<int> dimensions(rank);
    check(nc_inq_vardimid(id_, variable, dimensions.data()));
    double count = 1;
    for (const int dimension : dimensions) {
      std::size_t length = 0;
      check(nc_inq_dimlen(id_, dimension, &length));
      count *= static_cast<double>(length);
    }
    if (count * sizeof(float) > static_cast<double>(bytes_.size())) {
      file_->refuse(fmt::format("is cut short in its {}", name));
    }
    std::vector<double> found(static_cast<std::size_t>(count));
    check(nc_get_var_double(id_, variable, found.data()));
    double scale = 1;
    if (std::size_t length = 0;
        nc_inq_attlen(id_, variable, "scale_factor", &length) == NC_NOERR && length == 1) {
      check(nc_get_att_double(id_, variable, "scale_factor", &scale));
    }
    return converted(found, scale * unit);
  }

  [[nodiscard]] bool has_frames() const {
    int dimension = 0;
    return nc_inq_dimid(id_, "frame", &dimension) == NC_NOERR;
  }

 private:
  void check(int status) const {
    if (status != NC_NOERR) {
      file_->refuse(
          fmt::format("is a NetCDF file that is damaged or cut short ({})", nc_strerror(status)));
    }
  }

  const InputText* file_;
  std::string bytes_;
  int id_ = -1;
};

/// A trajectory in memory, by Amber's convention 1.0.
class MemoryTrajectory {
 public:
  explicit MemoryTrajectory(const TrajectoryLayout& layout) {
    check(nc_create_mem("trajectory", NC_64BIT_OFFSET, 0, &id_));
    for (const auto& [name, value] :
         {std::pair<const char*, std::string_view>{"Conventions", "AMBER"},
          {"ConventionVersion", "1.0"},
          {"program", "Lockstep"},
          {"programVersion", "1"}}) {
      check(nc_put_att_text(id_, NC_GLOBAL, name, value.size(), value.data()));
    }
    const int frame = dimension("frame", NC_UNLIMITED);
    const int spatial = dimension("spatial", 3);
    std::vector<std::pair<int, const char*>> labels{
        {variable("spatial", NC_CHAR, {spatial}), "xyz"}};
    variable("time", NC_FLOAT, {frame}, "picosecond");
    variable("coordinates", NC_FLOAT, {frame, dimension("atom", layout.atoms()), spatial},
             "angstrom");
    if (layout.has_box) {
      const int edges = dimension("cell_spatial", 3);
      const int angles = dimension("cell_angular", 3);
      labels.emplace_back(variable("cell_spatial", NC_CHAR, {edges}), "abc");
      labels.emplace_back(variable("cell_angular", NC_CHAR, {angles, dimension("label", 5)}),
                          "alphabeta gamma");
      variable("cell_lengths", NC_DOUBLE, {frame, edges}, "angstrom");
      variable("cell_angles", NC_DOUBLE, {frame, angles}, "degree");
    }
    check(nc_enddef(id_));
    for (const auto& [label, text] : labels) {
      check(nc_put_var_text(id_, label, text));
    }
  }

  /// Stores the first frame's values of a variable.
  void put(const char* name, const std::vector<double>& values, std::size_t rows) const {
    int variable = 0;
    check(nc_inq_varid(id_, name, &variable));
    const std::array<std::size_t, 3> start{};
    const std::array<std::size_t, 3> count{1, rows, 3};
    check(nc_put_vara_double(id_, variable, start.data(), count.data(), values.data()));
  }

  /// Closes the file, and returns its bytes.
  [[nodiscard]] std::string close() const {
    NC_memio memory{};
    check(nc_close_memio(id_, &memory));
    const std::unique_ptr<void, decltype(&std::free)> owner(memory.memory, &std::free);
    return {static_cast<const char*>(memory.memory), memory.size};
  }

 private:
  static void check(int status) {
    if (status != NC_NOERR) {
      throw Error(fmt::format("could not make a NetCDF frame: {}", nc_strerror(status)));
    }
  }

  [[nodiscard]] int dimension(const char* name, std::size_t length) const {
    int made = 0;
    check(nc_def_dim(id_, name, length, &made));
    return made;
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): most variables are found by name later.
  int variable(const char* name, nc_type type, const std::vector<int>& dimensions,
               std::string_view unit = {}) const {
    int made = 0;
    check(
        nc_def_var(id_, name, type, static_cast<int>(dimensions.size()), dimensions.data(), &made));
    if (!unit.empty()) {
      check(nc_put_att_text(id_, made, "units", unit.size(), unit.data()));
    }
    return made;
  }

  int id_ = -1;
};

/// In the classic format, the count of records follows the four bytes of the magic number, and the
/// records follow all else. So a file can grow by one record of a file with a single frame.
constexpr std::size_t kAfterRecordCount = 8;

std::string netcdf_header(const TrajectoryLayout& layout, std::uint64_t frames) {
  std::string header = MemoryTrajectory(layout).close();
  for (std::size_t byte = 0; byte < 4; ++byte) {
    header[kAfterRecordCount - 1 - byte] = static_cast<char>(frames >> 8 * byte);
  }
  return header;
}

std::string netcdf_record(const TrajectoryLayout& layout, const Frame& frame) {
  const MemoryTrajectory file(layout);
  file.put("time", {frame.time}, 1);
  file.put("coordinates", converted(frame.positions, 1 / kAngstrom), layout.atoms());
  if (layout.has_box) {
    const auto [lengths, angles] = unit_cell_of(frame.box);
    file.put("cell_lengths", converted(lengths, 1 / kAngstrom), 3);
    file.put("cell_angles", converted(angles, 1), 3);
  }
  return file.close().substr(netcdf_header(layout, 0).size());
}

}  // namespace

CoordinateFile read_netcdf_restart(const InputText& file) {
  const Restart restart(file);
  if (restart.has_frames()) {
    file.refuse("is a NetCDF trajectory, expected a restart; cpptraj can write one frame as that");
  }
  CoordinateFile read{.state = {.positions = restart.values("coordinates", kAngstrom),
                                .velocities = restart.values("velocities", kAngstrom)}};
  if (read.state.positions.empty()) {
    file.refuse("is NetCDF, but has no coordinates as an Amber restart does");
  }
  if (const std::vector<double> time = restart.values("time", 1);
      time.size() == 1 && std::isfinite(time[0])) {
    read.state.time = time[0];
  }
  const std::vector<double> lengths = restart.values("cell_lengths", kAngstrom);
  const std::vector<double> angles = restart.values("cell_angles", 1);
  if (lengths.size() == 3 && angles.size() == 3 && lengths[0] != 0) {
    read.cell = {{lengths[0], lengths[1], lengths[2]}, {angles[0], angles[1], angles[2]}};
  }
  return read;
}

const TrajectoryFormat kAmberNetcdf{
    netcdf_header, netcdf_record, [](const TrajectoryLayout& layout) {
      return Signature{kAfterRecordCount, netcdf_header(layout, 0).substr(kAfterRecordCount)};
    }};

}  // namespace lockstep::md
