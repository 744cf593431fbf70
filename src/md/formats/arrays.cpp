/// Converts between states and their arrays.
#include "md/formats/arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/parameters.hpp"
#include "md/system/checks.hpp"

namespace lockstep::md {
namespace {

/// The provenance's two tables, each with the prefix of its texts' names.
constexpr std::array kProvenanceTables{std::pair{"setting ", &Provenance::settings},
                                       std::pair{"system ", &Provenance::system}};

}  // namespace

io::Tensor rows_of_three(std::vector<double> values) {
  const std::uint64_t atoms = values.size() / 3;
  return io::Tensor::of(std::move(values), {atoms, 3});
}

std::vector<double> vectors_in(const comm::Context& context, const io::Data& data,
                               const std::string& array, const std::string& subject) {
  const io::Tensor& tensor = data.array(array, subject);
  if (tensor.shape.size() != 2 || tensor.shape[0] == 0 || tensor.shape[0] > kMaxAtoms ||
      tensor.shape[1] != 3 || tensor.is_complex()) {
    throw InputError(fmt::format(
        "{}: has the shape {}, and must be real with the shape (N, 3), for up to {} atoms", subject,
        tensor.shape_text(), kMaxAtoms));
  }
  return tensor.read(context.device());
}

const io::Data* coordinate_arrays(const comm::Communicator& ranks, const std::string& path) {
  const io::Data* data = io::in_memory(ranks, path);
  return data != nullptr && !data->arrays.empty() ? data : nullptr;
}

io::Data data_of(const State& state) {
  const Provenance& provenance = state.provenance;
  io::Data data{kCoordinatesKind,
                {{"positions", rows_of_three(state.positions)}},
                {{"time", io::to_text(state.time)}, {"step", std::to_string(state.step)}}};
  if (!state.velocities.empty()) {
    data.arrays["velocities"] = rows_of_three(state.velocities);
  }
  if (!provenance.reference.empty()) {
    data.arrays["reference"] = rows_of_three(provenance.reference);
  }
  if (state.box.exists()) {
    data.arrays["box"] = rows_of_three(components_of(state.box));
  }
  if (!provenance.names.empty()) {
    data.texts["names"] = fmt::format("{}", fmt::join(provenance.names, "\n"));
  }
  if (provenance.key) {
    data.texts["key"] = std::to_string(*provenance.key);
    data.texts["keyed state"] = std::to_string(provenance.keyed_state);
  }
  for (const auto& [prefix, table] : kProvenanceTables) {
    for (const auto& [name, value] : provenance.*table) {
      data.texts[prefix + name] = value;
    }
  }
  return data;
}

State state_in(const comm::Context& context, const io::Data& data, const std::string& subject) {
  const auto optional_vectors = [&](const std::string& array) {
    return data.arrays.contains(array) ? vectors_in(context, data, array, subject)
                                       : std::vector<double>();
  };
  const auto text = [&](const std::string& name) {
    return data.texts.contains(name) ? data.texts.at(name) : "";
  };
  State state{.positions = vectors_in(context, data, "positions", subject),
              .velocities = optional_vectors("velocities"),
              .time = io::parse_real(text("time")).value_or(0),
              .step = io::parse_whole(text("step")).value_or(0),
              .provenance = {.reference = optional_vectors("reference"),
                             .key = io::parse_whole(text("key")),
                             .keyed_state = io::parse_whole(text("keyed state")).value_or(0)}};
  if (const std::vector<double> box = optional_vectors("box"); box.size() == 9) {
    state.box = box_with(box);
  } else if (!box.empty()) {
    throw InputError(subject + ": its box must have the shape (3, 3)");
  }
  const std::string names = text("names");
  for (std::string_view rest = names; !rest.empty();) {
    state.provenance.names.emplace_back(io::next_line(rest));
  }
  for (const auto& [name, value] : data.texts) {
    for (const auto& [prefix, table] : kProvenanceTables) {
      if (name.starts_with(prefix)) {
        (state.provenance.*table)[name.substr(std::string_view(prefix).size())] = value;
      }
    }
  }
  return state;
}

}  // namespace lockstep::md
