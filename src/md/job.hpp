/// What runs and minimisations share: their inputs, and their record in a run file.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lockstep/io/long_run.hpp"
#include "lockstep/md/run.hpp"

namespace lockstep::md {

inline constexpr const char* kApplication = "md";

/// Throws an `InputError` if the name of an output promises one of these other formats.
void refuse_extensions(const std::string& path, std::initializer_list<std::string_view> others,
                       std::string_view instead);

/// As `load`, and it leaves the inputs resolved. A job that is `resumed` takes its physics from its
/// run file, and not from the coordinates.
Molecule assemble(const comm::Context& context, Inputs& inputs, const io::RunFileReader* resumed,
                  const io::Log& log);

/// The job's molecule, or what its files hold.
Molecule molecule_of(const comm::Context& context, Job& job, const io::RunFileReader* resumed,
                     const io::Log& log);

/// What messages call the job's start.
std::string start_name(const Job& job);

/// False for a resumed job that began by taking its atoms as they were written, and so must again.
bool checks_atom_order(const io::RunFileReader* resumed);

/// What a job began with, so that resuming can name a change.
class Origin {
 public:
  Origin(const Molecule& start, const io::RunFileReader* resumed);

  void require_same(const io::RunFileReader& file) const;
  void write(io::RunFileWriter& file) const;

 private:
  std::map<std::string, reduce::Digest> digests_;
  bool checks_atom_order_;
};

/// An atom a row.
void store_vectors(const comm::Communicator& ranks, io::RunFileWriter& file,
                   const std::string& name, std::span<const double> values);
std::vector<double> stored_vectors(const comm::Communicator& ranks, const io::RunFileReader& file,
                                   const std::string& name);

/// With its provenance.
void store_state(const comm::Communicator& ranks, io::RunFileWriter& file, const State& state);
State stored_state(const comm::Communicator& ranks, const io::RunFileReader& file);

/// Where a run file says that one of its job's outputs lies, seen from here. Empty if it names
/// none.
std::string stored_output(const comm::Communicator& ranks, const io::RunFileReader* file,
                          const std::string& name);

/// Claims the job's State XML, and sets its name to where that lies.
void claim_state(const comm::Communicator& ranks, io::LongRun& long_run, Job& job,
                 const io::RunFileReader* resumed);

/// With the stored values of those that are left out, if there is a run file.
template <class Settings>
Settings inherited(Settings settings, const io::RunFileReader* file) {
  if (file != nullptr) {
    const io::Parameters parameters = parameters_of(settings);
    io::Names names = io::left_out(parameters);
    if (file->has_array("reference")) {  // The positions serve from any folder, unlike their name.
      names.erase("reference");
    }
    settings.job.inputs.amber.rigid_water.set_default(false);  // Unless the file states it.
    io::inherit(*file, parameters, names);
  }
  return settings;
}

/// Makes a `Worker` from the newest sound checkpoint, or else afresh, and has it finish.
template <class Worker, class Settings>
auto carry_out(const comm::Context& context, Settings settings, const io::Observer& observer) {
  const io::Parameters parameters = parameters_of(settings);
  io::validate(parameters);
  const Inputs& inputs = settings.job.inputs;
  io::LongRun long_run(context, settings.job.checkpoints,
                       {kApplication,
                        Worker::kUnit,
                        Worker::kCommand,
                        {inputs.system, inputs.coordinates, inputs.reference}},
                       observer);
  std::unique_ptr<Worker> worker;
  long_run.open(parameters, [&](const io::RunFileReader* file) {
    worker = std::make_unique<Worker>(context, inherited(settings, file), long_run, file);
  });
  auto result = worker->finish();
  result.warnings = long_run.log().warnings();
  return result;
}

}  // namespace lockstep::md
