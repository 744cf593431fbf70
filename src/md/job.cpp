#include "md/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>

#include "io/files/input_file.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "md/checks.hpp"
#include "md/provenance.hpp"

namespace lockstep::md {
namespace {

constexpr const char* kOrderAttribute = "inputs/atom order";

/// An atom a row, and all of them the root's.
reduce::Block root_rows(const comm::Communicator& ranks, std::uint64_t atoms) {
  return {{atoms, 3}, {0, 0}, {ranks.is_root() ? atoms : 0, 3}};
}

/// Whether a file starts as a State of ours does, from no later than this step.
bool is_state_until(std::string_view head, std::uint64_t last_step) {
  constexpr std::string_view kOpening = "<?xml version=\"1.0\" ?>\n<State stepCount=\"";
  std::string_view rest = head.substr(std::min(kOpening.size(), head.size()));
  const std::optional<std::uint64_t> step = io::parse_whole(io::next_word(rest, "\""));
  return head.starts_with(kOpening) && step && *step <= last_step &&
         head.find("<Lockstep") == std::string_view::npos;
}

}  // namespace

void refuse_extensions(const std::string& path, std::initializer_list<std::string_view> others,
                       std::string_view instead) {
  const std::string extension = io::lower_case(std::filesystem::path(path).extension().string());
  if (std::ranges::count(others, extension) > 0) {
    throw InputError(fmt::format("{}: a {} file can't be written; {}", path, extension, instead));
  }
}

Molecule molecule_of(const comm::Context& context, Job& job, const io::RunFileReader* resumed,
                     const io::Log& log) {
  refuse_extensions(
      job.checkpoints.output, {".xml", ".pdb", ".dcd", ".rst7"},
      "--output is the HDF5 run file, --state a State XML, and a run's --trajectory a DCD file");
  refuse_extensions(job.state,
                    {".pdb", ".cif", ".gro", ".rst", ".rst7", ".ncrst", ".inpcrd", ".crd", ".chk"},
                    "--state is a State XML");
  if (!job.molecule) {
    return assemble(context, job.inputs, resumed, log);
  }
  io::Names of_inputs = provenance_names();
  of_inputs.insert("reference");
  io::refuse_idle(parameters_of(job.inputs), of_inputs, "on a molecule that is already loaded");
  validate(job.molecule->system);
  check_state(job.molecule->system, job.molecule->state);
  return *job.molecule;
}

std::string start_name(const Job& job) {
  return job.molecule ? "the starting state" : job.inputs.coordinates;
}

bool checks_atom_order(const io::RunFileReader* resumed) {
  return resumed == nullptr || resumed->has(kOrderAttribute);
}

Origin::Origin(const Molecule& start, const io::RunFileReader* resumed)
    : digests_(digests_of(start.system)), checks_atom_order_(checks_atom_order(resumed)) {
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
  for (const auto& [part, digest] : digests_) {
    file.set("inputs/" + part, digest.hex());
  }
  if (checks_atom_order_) {
    file.set(kOrderAttribute, "checked");
  }
}

void store_vectors(const comm::Communicator& ranks, io::RunFileWriter& file,
                   const std::string& name, std::span<const double> values) {
  file.write(name, root_rows(ranks, values.size() / 3),
             values.first(ranks.is_root() ? values.size() : 0));
}

std::vector<double> stored_vectors(const comm::Communicator& ranks, const io::RunFileReader& file,
                                   const std::string& name) {
  const std::vector<std::uint64_t> shape = file.shape(name);
  if (shape.size() != 2 || shape[0] > kMaxAtoms || shape[1] != 3) {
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
}

void store_state(const comm::Communicator& ranks, io::RunFileWriter& file, const State& state) {
  store_vectors(ranks, file, "positions", state.positions);
  store_vectors(ranks, file, "velocities", state.velocities);
  file.set("last_time", state.time);
  file.set("last_step", state.step);
  file.set("digest", digest_of(state).hex());
  store_provenance(ranks, file, state.provenance);
}

State stored_state(const comm::Communicator& ranks, const io::RunFileReader& file) {
  State state{stored_vectors(ranks, file, "positions"), stored_vectors(ranks, file, "velocities"),
              io::parse_real(io::to_text(file.get("last_time"))).value_or(0),
              file.whole("last_step"), stored_provenance(ranks, file)};
  state.provenance.keyed_state = fingerprint_of(state);
  return state;
}

std::string stored_output(const comm::Communicator& ranks, const io::RunFileReader* file,
                          const std::string& name) {
  const std::string attribute = "outputs/" + name;
  const std::string place =
      file != nullptr && file->has(attribute) ? io::to_text(file->get(attribute)) : "";
  if (place.empty()) {
    return {};
  }
  return ranks.ask_root([&] {
    namespace fs = std::filesystem;
    std::error_code unreadable;
    const fs::path folder =
        fs::weakly_canonical(fs::absolute(file->path(), unreadable), unreadable).parent_path();
    return fs::proximate(folder / place, unreadable).string();
  });
}

void claim_state(const comm::Communicator& ranks, io::LongRun& long_run, Job& job,
                 const io::RunFileReader* resumed) {
  io::SideOutput output{.name = "state", .path = job.state};
  // A run file without the list of outputs knows its state by where it lies, and not by a checksum.
  if (resumed != nullptr && !resumed->has("outputs")) {
    const std::string earlier = stored_output(ranks, resumed, "state");
    const std::uint64_t last_step = resumed->whole("last_step");
    output.path = job.state.empty() ? earlier : job.state;
    output.may_replace = [&ranks, earlier, last_step](const std::string& path) {
      constexpr std::size_t kSearchedBytes = 1 << 24;
      return ranks.any(ranks.is_root() && io::is_same_file(earlier, path)) &&
             is_state_until(
                 ranks.ask_root([&] { return io::InputFile(path).head(kSearchedBytes); }),
                 last_step);
    };
  }
  job.state = long_run.claim(output).path;
}

}  // namespace lockstep::md
