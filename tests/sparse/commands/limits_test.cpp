/// Headers that claim an absurd size.
#include "cli/limits.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("an absurd size in a header is refused at once by sparse", "[.cli][limits]") {
  const Shell shell;
  const std::string market = "%%MatrixMarket matrix ";
  check_refused_at_once(
      shell,
      {{"sparse triangles huge", market + "coordinate pattern general\n9 9 900000000000000\n1 2\n",
        "900000000000000"},
       {"sparse multiply huge huge --mask huge",
        market + "array real general\n3000000000 3000000000\n1\n", "000000000"}});
}

}  // namespace
}  // namespace lockstep::test
