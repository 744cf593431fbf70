#include "md/recorder.hpp"

#include <fmt/format.h>

#include "io/raw_file.hpp"
#include "lockstep/error.hpp"
#include "md/job.hpp"

namespace lockstep::md {
namespace {

/// The history's datasets in a run file.
constexpr std::array kColumns{std::pair{"step", &History::step}, std::pair{"time", &History::time},
                              std::pair{"potential", &History::potential},
                              std::pair{"kinetic", &History::kinetic},
                              std::pair{"temperature", &History::temperature}};

}  // namespace

Recorder::Recorder(comm::Communicator ranks, const RunSettings& settings, const State& start)
    : ranks_(std::move(ranks)),
      settings_(&settings),
      atoms_(static_cast<int>(start.positions.size() / 3)),
      first_step_(start.step),
      first_time_(start.time),
      places_{place_of(ranks_, settings.job, settings.log),
              place_of(ranks_, settings.job, settings.job.state),
              place_of(ranks_, settings.job, settings.trajectory)} {
  refuse_extensions(
      settings.trajectory,
      {".nc", ".ncdf", ".netcdf", ".mdcrd", ".crd", ".xtc", ".trr", ".pdb", ".xyz", ".h5"},
      "--trajectory is a DCD file");
}

void Recorder::restore(const io::RunFileReader& file) {
  for (const auto& [name, column] : kColumns) {
    history_.*column = file.read(name);
    if ((history_.*column).size() != history_.step.size()) {
      throw DamagedFile(fmt::format("{}: damaged: {} has the wrong length", file.path(), name));
    }
  }
  const auto text = [&](const char* name) { return io::to_text(file.get(name)); };
  earlier_ = {{text("outputs/log"), text("outputs/state"), text("outputs/trajectory")},
              text("parameters/trajectory"),
              file.whole("parameters/trajectory-every"),
              {file.whole("trajectory/frames"), file.whole("trajectory/checksum")}};
  first_frame_ = file.whole("trajectory/first_step");
}

TrajectoryPlan Recorder::plan() const {
  return {settings_->trajectory, atoms_, settings_->integration.dt, first_frame_,
          settings_->trajectory_every};
}

void Recorder::claim_files(std::uint64_t done, const io::Notify& notify) {
  const RunSettings& settings = *settings_;
  const std::string& path = settings.trajectory;
  check_own_output(ranks_, settings.job, settings.log, earlier_.places.log);
  check_own_output(ranks_, settings.job, settings.job.state, earlier_.places.state);
  // A trajectory that has been moved is known by its last frame.
  if (earlier_.mark.frames > 0 && !path.empty() &&
      (path == earlier_.trajectory || io::exists(ranks_, path))) {
    if (settings.trajectory_every != earlier_.trajectory_every) {
      throw InputError(
          fmt::format("{}: has a frame every {} steps, and a DCD file can't change that to {}; "
                      "name a new --trajectory",
                      path, earlier_.trajectory_every, settings.trajectory_every));
    }
    if (const std::uint64_t cut = trajectory_.emplace(ranks_, plan(), earlier_.mark).frames_cut();
        cut > 0) {
      notify(fmt::format("{} is cut back to the checkpoint, by {} frames", path, cut));
    }
    return;
  }
  check_own_output(ranks_, settings.job, path,
                   earlier_.mark.frames == 0 ? earlier_.places.trajectory : "");
  if (earlier_.mark.frames > 0 && !path.empty()) {
    notify(
        fmt::format("{} goes on from frame {} of {}, which is left as it is, with any later frames",
                    path, earlier_.mark.frames, earlier_.trajectory));
  }
  first_frame_ = first_step_ + next_multiple(done, settings.trajectory_every);
  if (!path.empty() && first_frame_ > first_step_ + settings.steps) {
    notify(
        fmt::format("{} gets no frame, since the run ends before step {}; lower --trajectory-every",
                    path, first_frame_));
  }
}

bool Recorder::has_new_files() const {
  return places_ != earlier_.places || (!settings_->trajectory.empty() && !trajectory_);
}

void Recorder::begin_files() {
  const RunSettings& settings = *settings_;
  if (!settings.trajectory.empty() && !trajectory_) {
    trajectory_.emplace(ranks_, plan(), TrajectoryMark{});
  }
  if (!settings.log.empty()) {
    io::write_text(ranks_, settings.log, [&] {
      std::string text = "step,time,potential,kinetic,total,temperature\n";
      for (std::size_t row = 0; row < history_.step.size(); ++row) {
        text += log_line(row);
      }
      return text;
    });
    log_.emplace(ranks_, settings.log);
  }
}

std::string Recorder::log_line(std::size_t row) const {
  return fmt::format("{:.0f},{:.12g},{},{},{},{}\n", history_.step[row], history_.time[row],
                     history_.potential[row], history_.kinetic[row],
                     history_.potential[row] + history_.kinetic[row], history_.temperature[row]);
}

double Recorder::time_at(std::uint64_t done) const {
  return first_time_ + static_cast<double>(done) * settings_->integration.dt;
}

std::uint64_t Recorder::next_after(std::uint64_t done) const {
  const std::uint64_t report = next_multiple(done, settings_->report_every);
  return trajectory_ ? std::min(report, next_multiple(done, settings_->trajectory_every)) : report;
}

void Recorder::record(std::uint64_t done, Dynamics& dynamics) {
  if (done % settings_->report_every == 0) {
    const Sample sample = dynamics.sample();
    history_.step.push_back(static_cast<double>(first_step_ + done));
    history_.time.push_back(time_at(done));
    history_.potential.push_back(sample.potential.total());
    history_.kinetic.push_back(sample.kinetic);
    history_.temperature.push_back(sample.temperature);
    if (log_) {
      log_->append(log_line(history_.step.size() - 1));
    }
  }
  if (trajectory_ && done > 0 && done % settings_->trajectory_every == 0) {
    trajectory_->add(dynamics.state().positions);
  }
}

void Recorder::write(io::RunFileWriter& file) const {
  for (const auto& [name, column] : kColumns) {
    file.write(name, history_.*column);
  }
  file.set("outputs/log", places_.log);
  file.set("outputs/state", places_.state);
  file.set("outputs/trajectory", places_.trajectory);
  const TrajectoryMark mark = trajectory_ ? trajectory_->mark() : TrajectoryMark{};
  file.set("trajectory/frames", mark.frames);
  file.set("trajectory/checksum", mark.checksum);
  file.set("trajectory/first_step", first_frame_);
}

}  // namespace lockstep::md
