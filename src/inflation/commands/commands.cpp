#include "inflation/commands/commands.hpp"

#include "tools/old_command.hpp"

namespace lockstep::inflation {

io::CommandGroup commands() {
  return {
      "inflation",
      "Stochastic inflation",
      {app::adapt("inflation run", "Average histories of eternal inflation, plain and by volume",
                  app::make_inflation_run()),
       app::adapt("inflation passage", "The distribution of e-folds to the end of inflation",
                  app::make_inflation_passage())}};
}

}  // namespace lockstep::inflation
