#include "sparse/commands/commands.hpp"

#include "tools/old_command.hpp"

namespace lockstep::sparse {

io::CommandGroup commands() {
  return {
      "sparse",
      "Masked sparse products, and graph measures",
      {app::adapt("sparse multiply", "The masked product C<M> = A'B over a semiring",
                  app::make_sparse_multiply()),
       app::adapt("sparse triangles", "Count a graph's triangles", app::make_sparse_triangles()),
       app::adapt("sparse truss", "Find a graph's k-truss, or its largest",
                  app::make_sparse_truss()),
       app::adapt("sparse clustering", "Clustering coefficients and transitivity",
                  app::make_sparse_clustering()),
       app::adapt("sparse jaccard", "The Jaccard similarity of each edge's ends",
                  app::make_sparse_jaccard()),
       app::adapt("sparse generate", "Make an R-MAT graph", app::make_sparse_generate())}};
}

}  // namespace lockstep::sparse
