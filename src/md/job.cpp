#include "md/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <filesystem>

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "md/checks.hpp"

namespace lockstep::md {
namespace {

/// An atom a row, and all of them the root's.
reduce::Block root_rows(const comm::Communicator& ranks, std::uint64_t atoms) {
  return {{atoms, 3}, {0, 0}, {ranks.is_root() ? atoms : 0, 3}};
}

}  // namespace

void resume_parameters(const io::RunFileReader& file, const std::string& command,
                       const io::Parameters& parameters, const Job& job) {
  if (const std::string stored = io::to_text(file.get("command")); stored != command) {
    throw InputError(
        fmt::format("{}: is from md {}, which md {} can't resume; it can be given as COORDINATES",
                    file.path(), stored, command));
  }
  io::Names inherited = job.unset;
  std::erase_if(inherited, [&](const std::string& name) {
    return file.has("parameters/" + name) && stored_text(file, name).empty();
  });
  io::inherit(file, parameters, inherited);
  io::require_same_physics(file, parameters);
}

Molecule molecule_of(const comm::Context& context, const Job& job, const io::Notify& notify) {
  if (io::lower_case(job.checkpoints.output).ends_with(".xml")) {
    throw InputError(job.checkpoints.output +
                     ": --output names the HDF5 run file; a State XML is written by --state");
  }
  if (!job.molecule) {
    return load(context, job.inputs, notify);
  }
  validate(job.molecule->system);
  check_state(job.molecule->system, job.molecule->state);
  return *job.molecule;
}

Origin::Origin(std::string command, const Molecule& start)
    : command_(std::move(command)), digests_(digests_of(start.system)) {
  digests_["starting state"] =
      digest_of(start.state) +
      reduce::Digest::of("clock",
                         std::array{start.state.time, static_cast<double>(start.state.step)});
}

void Origin::require_same(const io::RunFileReader& file) const {
  std::vector<std::string> changed;
  for (const auto& [part, digest] : digests_) {
    if (io::to_text(file.get("inputs/" + part)) != digest.hex()) {
      changed.push_back(part);
    }
  }
  if (!changed.empty()) {
    throw InputError(
        fmt::format("{}: cannot resume with changed physics: the inputs differ in their {}",
                    file.path(), fmt::join(changed, "; ")));
  }
}

void Origin::write(io::RunFileWriter& file) const {
  file.set("command", command_);
  for (const auto& [part, digest] : digests_) {
    file.set("inputs/" + part, digest.hex());
  }
}

void store_state(const comm::Communicator& ranks, io::RunFileWriter& file, const State& state) {
  for (const auto& [name, values] :
       {std::pair{"positions", std::span(state.positions)}, {"velocities", state.velocities}}) {
    file.write(name, root_rows(ranks, values.size() / 3),
               values.first(ranks.is_root() ? values.size() : 0));
  }
  file.set("last_time", state.time);
  file.set("last_step", state.step);
  file.set("digest", digest_of(state).hex());
}

State stored_state(const comm::Communicator& ranks, const io::RunFileReader& file) {
  const auto vectors = [&](const std::string& name) {
    const std::vector<std::uint64_t> shape = file.shape(name);
    if (shape.size() != 2 || shape[0] > kMostAtoms || shape[1] != 3) {
      throw DamagedFile(fmt::format("{}: damaged: {} has the wrong shape", file.path(), name));
    }
    const std::vector<double> own = file.read(name, root_rows(ranks, shape[0]));
    std::vector<std::uint64_t> words(shape[0] * 3);
    std::ranges::transform(own, words.begin(),
                           [](double value) { return std::bit_cast<std::uint64_t>(value); });
    ranks.sum(words);
    std::vector<double> values(words.size());
    std::ranges::transform(words, values.begin(),
                           [](std::uint64_t word) { return std::bit_cast<double>(word); });
    return values;
  };
  return {vectors("positions"), vectors("velocities"),
          io::parse_real(io::to_text(file.get("last_time"))).value_or(0), file.whole("last_step")};
}

std::string stored_text(const io::RunFileReader& file, const std::string& parameter) {
  return io::to_text(file.get("parameters/" + parameter));
}

void check_own_output(const comm::Communicator& ranks, const Job& job, const std::string& path,
                      const std::string& earlier) {
  namespace fs = std::filesystem;
  if (path.empty()) {
    return;
  }
  const bool is_own = fs::path(path).lexically_normal() == fs::path(earlier).lexically_normal();
  std::error_code unreadable;
  if (job.checkpoints.resume && !is_own &&
      ranks.any(ranks.is_root() && fs::exists(path, unreadable))) {
    throw InputError(path +
                     ": already exists, and is not this run's; move it away, or name another file");
  }
  io::check_output(ranks, path, job.checkpoints.overwrite || is_own);
}

}  // namespace lockstep::md
