/// Runs the library's commands for an interpreter, on one communicator. Nothing here knows Python.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "comm/guest.hpp"
#include "lockstep/io/command.hpp"

namespace lockstep::python {

/// One call of a command, with everything as the command line would have it.
struct Request {
  /// A command's name, the name of a kind of simulation to start, or the name of a method.
  std::string name;
  bool starts_simulation = false;
  std::uint64_t simulation = 0;  ///< The number of the simulation whose method is called, or 0.
  std::vector<std::vector<std::string>> arguments;  ///< The texts given for each argument.
  io::Flags flags;
  std::string input;                       ///< The TOML file, if any.
  std::map<std::string, io::Data> inputs;  ///< What stands in for files, by their names.
  std::set<int> gpus;                      ///< The GPUs on which those have arrays.
};

struct Reply {
  std::string json;
  std::string table;
  int status = 0;
  /// Data that are too large to gather are empty.
  std::map<std::string, std::optional<io::Data>> data;
  std::uint64_t simulation = 0;  ///< The number of the simulation that was started, or 0.
  exec::Device* device = nullptr;
};

/// A communicator, with its contexts and simulations. Every rank makes every call, unless noted.
class Session {
 public:
  explicit Session(int fortran_handle) : guest_(fortran_handle) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  [[nodiscard]] const comm::Communicator& ranks() const { return guest_.ranks(); }

  Reply run(const Request& request, const io::Observer& observer);
  /// Returns a simulation's property. Only a collective one needs the other ranks.
  Reply property(std::uint64_t simulation, const std::string& name);
  /// Takes the place of a call whose arguments this rank can't use, so that no other rank waits.
  void abstain();

  /// Runs other work as one call, on the context that the request's flags choose. Those flags may
  /// also set `parameters`.
  void run_on_context(const Request& request, const io::Parameters& parameters,
                      const std::function<void(const comm::Context&)>& work);

  /// Notes that this rank no longer refers to a simulation. No other rank takes part.
  void drop(std::uint64_t simulation) { dropped_.insert(simulation); }
  /// Frees the simulations that all ranks have dropped. Garbage is collected at different times on
  /// different ranks, whereas a simulation's destructor may wait for all of them.
  void free_dropped();

  /// See `GuestRanks::leave`.
  bool leave(std::optional<double> seconds) { return guest_.leave(seconds); }

 private:
  struct Simulation {
    io::Steered steered;
    const comm::Context* context;
  };
  struct OpenContext {
    std::unique_ptr<comm::Context> context;
    bool is_described = false;  ///< Whether a command has told the user of its device.
  };

  /// Returns the context with these options, and makes it on first use.
  OpenContext& context_for(const comm::ContextOptions& options);
  Reply run_command(const Request& request, const io::Observer& observer);
  Reply run_method(const Request& request, const io::Observer& observer);

  comm::GuestRanks guest_;
  std::map<std::vector<std::uint64_t>, OpenContext> contexts_;
  std::map<std::uint64_t, Simulation> simulations_;
  std::set<std::uint64_t> dropped_;
  std::uint64_t started_ = 0;
};

/// Throws an `InputError` unless a rank that computes on `device` can read arrays on these GPUs.
void require_own_gpu(const exec::Device& device, const std::set<int>& gpus);

/// Returns, as JSON, the names, help texts, types and defaults of all commands and simulations.
std::string describe_commands();
io::Json describe(const io::Parameters& parameters);

}  // namespace lockstep::python
