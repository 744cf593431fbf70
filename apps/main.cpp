#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "command.hpp"
#include "lockstep/comm/world.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/signals.hpp"
#include "lockstep/version.hpp"

namespace lockstep::app {
namespace {

struct CommonOptions {
  comm::ContextOptions context;
  bool json = false;
};

struct Menu {
  io::Usage usage;
  /// By their help, which unlike their names is unique.
  std::map<std::string, std::unique_ptr<Command>> commands;
};

Menu make_menu(CommonOptions& options) {
  Menu menu{{.name = "lockstep",
             .help = "Lockstep: the same bits on any number of GPUs.",
             .commands = {{"gauge", "Lattice gauge theory"},
                          {"sparse", "Masked sparse products, and graph measures"},
                          {"potts", "Potts models of sequence alignments, and contact prediction"},
                          {"md", "Molecular dynamics in implicit solvent"},
                          {"inflation", "Stochastic inflation"}},
             .version = "lockstep " + build().version}};
  io::Parameters common = io::parameters_of(options.context);
  common.push_back({"json", "Print the result as one JSON object", io::on_off(options.json)});
  const auto add = [&](std::string_view application, const char* name, const char* help,
                       auto make) {
    Command& command = *(menu.commands[help] = make());
    std::vector<io::Usage>& top = menu.usage.commands;
    std::vector<io::Usage>& level =
        application.empty() ? top : std::ranges::find(top, application, &io::Usage::name)->commands;
    level.push_back({name, help, command.parameters(), command.arguments()});
    std::ranges::copy(common, std::back_inserter(level.back().parameters));
  };
  add("gauge", "run", "Generate configurations", make_gauge_run);
  add("gauge", "measure", "Verify a configuration and measure its smallest loops",
      make_gauge_measure);
  add("gauge", "flow", "The gradient flow of configurations: t0, w0 and topology", make_gauge_flow);
  add("gauge", "loops", "Wilson loops, Creutz ratios and the Polyakov susceptibility",
      make_gauge_loops);
  add("gauge", "convert", "Write a configuration in another format", make_gauge_convert);
  add("sparse", "multiply", "The masked product C<M> = A'B over a semiring", make_sparse_multiply);
  add("sparse", "triangles", "Count a graph's triangles", make_sparse_triangles);
  add("sparse", "truss", "Find a graph's k-truss, or its largest", make_sparse_truss);
  add("sparse", "clustering", "Clustering coefficients and transitivity", make_sparse_clustering);
  add("sparse", "jaccard", "The Jaccard similarity of each edge's ends", make_sparse_jaccard);
  add("sparse", "generate", "Make an R-MAT graph", make_sparse_generate);
  add("potts", "fit", "Fit a model to an alignment, and score its contacts", make_potts_fit);
  add("potts", "generate", "Make an alignment with planted contacts", make_potts_generate);
  add("md", "energy", "A structure's energy, term by term, and its forces", make_md_energy);
  add("md", "minimize", "Relax a structure to a local minimum", make_md_minimize);
  add("md", "run", "Langevin or Verlet dynamics", make_md_run);
  add("inflation", "run", "Average histories of eternal inflation, plain and by volume",
      make_inflation_run);
  add("inflation", "passage", "The distribution of e-folds to the end of inflation",
      make_inflation_passage);
  add("", "bench", "Time the kernels that the commands run", make_bench);
  add("", "check", "Test an allocation's GPUs and links", make_check);
  add("", "info", "Show the build, ranks, devices and transport", make_info);
  return menu;
}

void print(const comm::Context& context, Report report, bool json) {
  const exec::Device& device = context.device();
  report.json["backend"] = to_string(device.backend());
  report.json["device"] = device.name();
  report.json["ranks"] = context.ranks().size();
  report.json["transport"] = context.transport().name();
  report.json["peak_bytes"] = context.ranks().max_whole(device.peak_bytes());
  context.ranks().on_root([&] {
    const std::string text = json ? report.as_json() : report.as_table();
    if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() ||
        std::fflush(stdout) != 0) {
      throw Error("could not write to standard output");
    }
  });
}

/// Whether a signal can stop the command at a checkpoint.
bool keeps_run_file(const io::Selection& selection) {
  const io::Parameters& parameters = selection.command->parameters;
  return std::ranges::count(parameters, "resume", &io::Parameter::name) > 0 &&
         !selection.unset.contains("output");
}

Report run_or_stop(Command& command, const Invocation& invocation) {
  const comm::Context& context = *invocation.context;
  const exec::Device& device = context.device();
  invocation.notify(fmt::format("{} on {}; ranks: {}, threads a rank: {}, transport: {}",
                                to_string(device.backend()), device.name(), context.ranks().size(),
                                device.threads(), context.transport().name()));
  std::ranges::for_each(context.notices(), invocation.console.notify);
  invocation.log().warn(context.warnings());
  try {
    return command.run(invocation);
  } catch (const Stopped& stop) {
    invocation.notify(stop.what());
    return {.json = {{"stopped", stop.what()}, {"digest", nullptr}}, .status = 3};
  }
}

int execute(const comm::Communicator& ranks, std::span<char*> words) {
  CommonOptions options;
  const Menu menu = make_menu(options);
  const std::optional<io::Selection> selection = read_command_line(ranks, menu.usage, words);
  if (!selection) {
    return 0;
  }
  if (!keeps_run_file(*selection)) {
    exec::StopSignals::release();
  }
  Command& command = *menu.commands.at(selection->command->help);
  command.adjust(options.context);
  const comm::Context context(ranks, options.context);
  std::vector<std::string> warnings;
  io::Observer console = io::console(ranks, "lockstep");
  console.warn = [&warnings, print = console.warn](const std::string& warning) {
    if (print && std::ranges::count(warnings, warning) == 0) {
      warnings.push_back(warning);
      print(warning);
    }
  };
  Report report = run_or_stop(command, {&context, console});
  report.json["warnings"] = warnings;
  print(context, report, options.json);
  return report.status;
}

}  // namespace

}  // namespace lockstep::app

int main(int argc, char** argv) {
  const lockstep::exec::StopSignals signals;
  return lockstep::comm::run_program("lockstep", [&](const lockstep::comm::Communicator& ranks) {
    return lockstep::app::execute(ranks, std::span(argv, argc));
  });
}
