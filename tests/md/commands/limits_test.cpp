/// Tests that a header which claims an absurd size is refused at once.
#include "cli/limits.hpp"
#include "md/formats/samples.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("an absurd size in a header is refused at once by md", "[.cli][limits]") {
  const Shell shell;
  shell.folder.write("prmtop", kPrmtop);
  shell.folder.write("inpcrd", kInpcrd);
  check_refused_at_once(
      shell,
      {{"md energy huge inpcrd",
        replaced(kPrmtop, "       4       2       2", "99999999       2       2"), "99999999"},
       {"md energy huge inpcrd",
        replaced(kPrmtop, "       4       2       2", "       499999999       2"), "huge"},
       {"md energy prmtop huge", replaced(kInpcrd, "    4", "2000000000"), "2000000000"}});
}

}  // namespace
}  // namespace lockstep::test
