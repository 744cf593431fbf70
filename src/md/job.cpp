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

void refuse_extensions(const std::string& path, std::initializer_list<std::string_view> others,
                       std::string_view instead) {
  const std::string extension = io::lower_case(std::filesystem::path(path).extension().string());
  if (std::ranges::count(others, extension) > 0) {
    throw InputError(fmt::format("{}: a {} file can't be written; {}", path, extension, instead));
  }
}

Molecule molecule_of(const comm::Context& context, const Job& job, const io::Notify& notify) {
  refuse_extensions(
      job.checkpoints.output, {".xml", ".pdb", ".dcd", ".rst7"},
      "--output is the HDF5 run file, --state a State XML, and a run's --trajectory a DCD file");
  refuse_extensions(job.state,
                    {".pdb", ".cif", ".gro", ".rst", ".rst7", ".ncrst", ".inpcrd", ".crd", ".chk"},
                    "--state is a State XML");
  if (!job.molecule) {
    return load(context, job.inputs, notify);
  }
  validate(job.molecule->system);
  check_state(job.molecule->system, job.molecule->state);
  return *job.molecule;
}

Origin::Origin(const Molecule& start) : digests_(digests_of(start.system)) {
  digests_["starting state"] =
      digest_of(start.state) +
      reduce::Digest::of("clock",
                         std::array{start.state.time, static_cast<double>(start.state.step)});
}

std::vector<std::string> changed_parts(const io::RunFileReader& file,
                                       const std::map<std::string, reduce::Digest>& digests) {
  std::vector<std::string> changed;
  for (const auto& [part, digest] : digests) {
    if (io::to_text(file.get("inputs/" + part)) != digest.hex()) {
      changed.push_back(part);
    }
  }
  return changed;
}

void Origin::require_same(const io::RunFileReader& file) const {
  if (const std::vector<std::string> changed = changed_parts(file, digests_); !changed.empty()) {
    throw InputError(
        fmt::format("{}: cannot resume with changed physics: the inputs differ in their {}",
                    file.path(), fmt::join(changed, "; ")));
  }
}

void Origin::write(io::RunFileWriter& file) const {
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

std::string place_of(const comm::Communicator& ranks, const Job& job, const std::string& path) {
  return ranks.ask_root([&] {
    const auto resolve = [](const std::string& name) {
      std::error_code unreadable;
      return std::filesystem::weakly_canonical(std::filesystem::absolute(name, unreadable),
                                               unreadable);
    };
    return path.empty() ? path
                        : resolve(path)
                              .lexically_proximate(resolve(job.checkpoints.output).parent_path())
                              .string();
  });
}

void check_own_output(const comm::Communicator& ranks, const Job& job, const std::string& path,
                      const std::string& earlier) {
  if (path.empty()) {
    return;
  }
  const bool is_own = !earlier.empty() && place_of(ranks, job, path) == earlier;
  if (job.checkpoints.resume && !is_own && io::exists(ranks, path)) {
    throw InputError(path +
                     ": already exists, and is not this run's; move it away, or name another file");
  }
  io::check_output(ranks, path, job.checkpoints.overwrite || is_own);
}

}  // namespace lockstep::md
