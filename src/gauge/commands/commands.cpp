#include "gauge/commands/commands.hpp"

#include "tools/old_command.hpp"

namespace lockstep::gauge {

io::CommandGroup commands() {
  return {"gauge",
          "Lattice gauge theory",
          {app::adapt("gauge run", "Generate configurations", app::make_gauge_run()),
           app::adapt("gauge measure", "Verify a configuration and measure its smallest loops",
                      app::make_gauge_measure()),
           app::adapt("gauge flow", "The gradient flow of configurations: t0, w0 and topology",
                      app::make_gauge_flow()),
           app::adapt("gauge loops", "Wilson loops, Creutz ratios and the Polyakov susceptibility",
                      app::make_gauge_loops()),
           app::adapt("gauge convert", "Write a configuration in another format",
                      app::make_gauge_convert())}};
}

}  // namespace lockstep::gauge
