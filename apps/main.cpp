#include <fmt/format.h>

#include <cstdio>

#include "command_line.hpp"
#include "lockstep/comm/world.hpp"
#include "lockstep/error.hpp"

namespace lockstep::app {
namespace {

struct CommonOptions {
  comm::ContextOptions context;
  bool json = false;
};

Menu make_menu(CommonOptions& options) {
  using comm::BackendChoice;
  using comm::TransportChoice;
  constexpr int kMostThreads = 1024;
  Menu menu{
      .applications = {{"gauge", "Lattice gauge theory"},
                       {"sparse", "Masked sparse products, and graph measures"},
                       {"potts", "Potts models of sequence alignments, and contact prediction"},
                       {"md", "Molecular dynamics in implicit solvent"},
                       {"inflation", "Stochastic inflation"}}};
  const auto add = [&](const char* application, const char* name, const char* help, auto make) {
    menu.entries.push_back({application, name, help, nullptr});
    menu.entries.back().command = make();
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
  add("", "info", "Show the build, ranks, devices and transport", make_info);
  menu.common = {
      {"backend", "Where to compute; auto takes the GPU if every rank has one",
       io::choice(options.context.backend, {{"auto", BackendChoice::automatic},
                                            {"cpu", BackendChoice::cpu},
                                            {"cuda", BackendChoice::cuda}})},
      {"transport", "How ranks talk; auto takes NCCL if each has a GPU of its own",
       io::choice(options.context.transport, {{"auto", TransportChoice::automatic},
                                              {"nccl", TransportChoice::nccl},
                                              {"mpi", TransportChoice::mpi}})},
      {"threads", "Host threads of a rank; 0 for OMP_NUM_THREADS or its share of the node",
       io::whole(options.context.threads, {0, kMostThreads})},
      {"json", "Print the result as one JSON object", io::on_off(options.json)}};
  return menu;
}

void print(const comm::Context& context, Report report, bool json) {
  const exec::Device& device = context.device();
  report.json["backend"] = to_string(device.backend());
  report.json["device"] = device.name();
  report.json["ranks"] = context.ranks().size();
  report.json["transport"] = context.transport().name();
  context.ranks().on_root([&] {
    const std::string text = json ? report.as_json() : report.as_table();
    if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() ||
        std::fflush(stdout) != 0) {
      throw Error("could not write to standard output");
    }
  });
}

int execute(const comm::Communicator& ranks, std::span<char*> words) {
  CommonOptions options;
  const Menu menu = make_menu(options);
  const std::optional<Selection> selection = select(ranks, menu, words);
  if (!selection) {
    return 0;
  }
  selection->command->adjust(options.context);
  const comm::Context context(ranks, options.context);
  const Invocation invocation{&context, selection->unset, selection->input};
  const exec::Device& device = context.device();
  invocation.notify(fmt::format("{} on {}; ranks: {}, threads a rank: {}, transport: {}",
                                to_string(device.backend()), device.name(), ranks.size(),
                                device.threads(), context.transport().name()));
  for (const std::string& notice : context.notices()) {
    invocation.notify(notice);
  }
  print(context, selection->command->run(invocation), options.json);
  return 0;
}

}  // namespace

void Invocation::notify(const std::string& notice) const {
  if (context->ranks().is_root()) {
    fmt::print(stderr, "lockstep: {}\n", notice);
  }
}

}  // namespace lockstep::app

int main(int argc, char** argv) {
  return lockstep::comm::run_program("lockstep", [&](const lockstep::comm::Communicator& ranks) {
    return lockstep::app::execute(ranks, std::span(argv, argc));
  });
}
