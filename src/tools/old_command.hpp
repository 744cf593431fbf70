/// What a command of the `lockstep` program declares, is given, and returns.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/command.hpp"
#include "lockstep/io/observer.hpp"
#include "lockstep/io/report.hpp"

namespace lockstep::app {

using io::Argument;
using io::formatted;
using io::Json;
using io::or_null;
using io::Report;
using io::Rows;
using io::stored_parameters;
using io::with_error;

struct Invocation {
  const comm::Context* context;
  /// Prints to standard error, on the root only.
  io::Observer console;

  void notify(const std::string& notice) const { console.notify(notice); }
  /// What it is warned of, like what `console` is, also goes into the JSON.
  [[nodiscard]] io::Log log() const { return io::Log(console); }
};

class Command {
 public:
  virtual ~Command() = default;

  virtual std::vector<Argument> arguments() { return {}; }
  virtual io::Parameters parameters() { return {}; }
  /// Once the parameters are set, and before the context is made.
  virtual void adjust(comm::ContextOptions& /*options*/) {}
  virtual Report run(const Invocation& invocation) = 0;
};

inline io::Command adapt(std::string name, std::string help, std::shared_ptr<Command> old) {
  return {std::move(name),
          std::move(help),
          old->parameters(),
          old->arguments(),
          [old](const comm::Context& context, const io::Observer& observer) {
            return old->run({&context, observer});
          },
          [old](comm::ContextOptions& options) { old->adjust(options); }};
}

std::unique_ptr<Command> make_gauge_run();
std::unique_ptr<Command> make_gauge_measure();
std::unique_ptr<Command> make_gauge_flow();
std::unique_ptr<Command> make_gauge_loops();
std::unique_ptr<Command> make_gauge_convert();
std::unique_ptr<Command> make_sparse_multiply();
std::unique_ptr<Command> make_sparse_triangles();
std::unique_ptr<Command> make_sparse_truss();
std::unique_ptr<Command> make_sparse_clustering();
std::unique_ptr<Command> make_sparse_jaccard();
std::unique_ptr<Command> make_sparse_generate();
std::unique_ptr<Command> make_potts_fit();
std::unique_ptr<Command> make_potts_generate();
std::unique_ptr<Command> make_md_energy();
std::unique_ptr<Command> make_md_minimize();
std::unique_ptr<Command> make_md_run();
std::unique_ptr<Command> make_inflation_run();
std::unique_ptr<Command> make_inflation_passage();

}  // namespace lockstep::app
