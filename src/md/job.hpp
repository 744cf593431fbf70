/// What runs and minimisations share: their inputs, and their record in a run file.
#pragma once

#include "lockstep/io/long_run.hpp"
#include "lockstep/md/run.hpp"

namespace lockstep::md {

inline constexpr const char* kApplication = "md";

/// Throws an `InputError` if the name of an output promises one of these other formats.
void refuse_extensions(const std::string& path, std::initializer_list<std::string_view> others,
                       std::string_view instead);

/// The job's molecule, or what its files hold.
Molecule molecule_of(const comm::Context& context, const Job& job, const io::Notify& notify);

/// The parts whose digests aren't those that the run file's job began with.
std::vector<std::string> changed_parts(const io::RunFileReader& file,
                                       const std::map<std::string, reduce::Digest>& digests);

/// What a job began with, so that resuming can name a change.
class Origin {
 public:
  explicit Origin(const Molecule& start);

  void require_same(const io::RunFileReader& file) const;
  void write(io::RunFileWriter& file) const;

 private:
  std::map<std::string, reduce::Digest> digests_;
};

void store_state(const comm::Communicator& ranks, io::RunFileWriter& file, const State& state);
State stored_state(const comm::Communicator& ranks, const io::RunFileReader& file);

/// Where one of the job's outputs lies, seen from its run file. Empty if there is no such output.
std::string place_of(const comm::Communicator& ranks, const Job& job, const std::string& path);

/// Throws an `InputError` unless an output, if there is one, may be written. A resumed job may
/// replace only the file that was its own at the checkpoint, whose place is `earlier`.
void check_own_output(const comm::Communicator& ranks, const Job& job, const std::string& path,
                      const std::string& earlier);

/// With what a run file supplies, if there is one.
template <class Settings>
Settings resolved(Settings settings, const io::RunFileReader* file) {
  if (file != nullptr) {
    io::resume_parameters(*file, parameters_of(settings), settings.job.checkpoints.unset);
  }
  return settings;
}

/// Makes a `Worker` from the newest sound checkpoint, or else afresh, and has it finish.
template <class Worker, class Settings>
auto carry_out(const comm::Context& context, Settings settings, const io::Observer& observer) {
  io::validate(parameters_of(settings));
  io::LongRun long_run(context, settings.job.checkpoints,
                       {kApplication, Worker::kUnit, Worker::kCommand}, observer);
  std::unique_ptr<Worker> worker;
  long_run.open([&](const io::RunFileReader* file) {
    worker = std::make_unique<Worker>(context, settings, observer.notify, file);
  });
  return worker->finish(long_run);
}

}  // namespace lockstep::md
