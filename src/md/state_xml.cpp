/// Reads and writes what OpenMM's XmlSerializer does for a State.
#include <fmt/format.h>

#include "io/raw_file.hpp"
#include "md/xml.hpp"

namespace lockstep::md {
namespace {

std::vector<double> vectors_in(const Element& state, std::string_view list, std::string_view item) {
  std::vector<double> values;
  for (const Element& vector : state.items(list, item)) {
    values.insert(values.end(), {vector.real("x"), vector.real("y"), vector.real("z")});
  }
  return values;
}

std::string vector_list(std::span<const double> values, std::string_view list,
                        std::string_view item) {
  std::string text;
  for (std::size_t i = 0; i + 2 < values.size(); i += 3) {
    text += fmt::format("\t\t<{} x=\"{}\" y=\"{}\" z=\"{}\"/>\n", item, values[i], values[i + 1],
                        values[i + 2]);
  }
  return text.empty() ? text : fmt::format("\t<{0}>\n{1}\t</{0}>\n", list, text);
}

}  // namespace

State read_state_xml(const Text& file, const System& system) {
  const XmlFile xml(file, "State");
  const Element root = xml.root();
  // The system says whether a box is used. Energies and forces are results.
  root.expect({"PeriodicBoxVectors", "Parameters", "Energies", "Positions", "Velocities", "Forces",
               "IntegratorParameters"},
              1);
  for (const Element& child : root.children()) {
    for (const auto& [name, value] : system.parameters) {
      if (child.is("Parameters") && child.real(name, value) != value) {
        child.refuse(fmt::format(
            "the parameter {} is {}, and the system's default is {}; only defaults are supported",
            name, child.real(name), value));
      }
    }
  }
  const double step = root.real("stepCount", 0);
  if (step < 0 || step > kMostSteps) {
    root.refuse(fmt::format("stepCount is {}, expected 0 to {}", step, kMostSteps));
  }
  State state{vectors_in(root, "Positions", "Position"), vectors_in(root, "Velocities", "Velocity"),
              root.real("time", 0), static_cast<std::uint64_t>(step)};
  if (state.positions.empty()) {
    root.refuse("the State has no positions; ask getState for them");
  }
  return state;
}

void write_state(const comm::Communicator& ranks, const std::string& path, const State& state) {
  io::write_text(ranks, path, [&] {
    // OpenMM wants a box even where nothing is periodic, and this is its default.
    return fmt::format(
        "<?xml version=\"1.0\" ?>\n<State stepCount=\"{}\" time=\"{}\" type=\"State\" "
        "version=\"1\">\n"
        "\t<PeriodicBoxVectors>\n\t\t<A x=\"2\" y=\"0\" z=\"0\"/>\n\t\t<B x=\"0\" y=\"2\" "
        "z=\"0\"/>\n"
        "\t\t<C x=\"0\" y=\"0\" z=\"2\"/>\n\t</PeriodicBoxVectors>\n{}{}</State>\n",
        state.step, state.time, vector_list(state.positions, "Positions", "Position"),
        vector_list(state.velocities, "Velocities", "Velocity"));
  });
}

}  // namespace lockstep::md
