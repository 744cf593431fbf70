/// Headers that claim an absurd size, read under a cap on memory and on processor time.
#include "cli/shell.hpp"
#include "gauge/formats/header.hpp"
#include "gauge/formats/lime.hpp"
#include "md/samples.hpp"

namespace lockstep::test {
namespace {

std::string four_extents(int extent, std::endian order) {
  const std::string one = gauge::bytes_of(extent, order);
  return one + one + one + one;
}

TEST_CASE("an absurd size in a header is refused at once", "[.cli][limits]") {
#ifdef __SANITIZE_ADDRESS__
  skip("the address sanitizer can't run under a cap on memory");
  return;
#endif
  const std::string data(4096, '\1');
  const std::string market = "%%MatrixMarket matrix ";
  const std::string ildg =
      gauge::lime_record("ildg-format",
                         "<f><field>su3gauge</field><precision>64</precision><lx>300</lx>"
                         "<ly>300</ly><lz>300</lz><lt>300</lt></f>",
                         gauge::LimePlace::middle) +
      gauge::lime_record_header("ildg-binary-data", 576 * 8'100'000'000, gauge::LimePlace::last);
  const std::vector<std::array<std::string, 3>> cases{
      {"gauge measure huge",
       "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE\nDIMENSION_1 = 60000\nDIMENSION_2 = 60000\n"
       "DIMENSION_3 = 60000\nDIMENSION_4 = 60000\nEND_HEADER\n" +
           data,
       "60000"},
      {"gauge measure huge", ildg + data, "truncated"},
      {"gauge measure huge",
       gauge::lime_record_header("ildg-format", std::uint64_t{1} << 60, gauge::LimePlace::middle) +
           data,
       "truncated"},
      {"gauge measure huge",
       gauge::bytes_of(20103, std::endian::big) + four_extents(400, std::endian::big) +
           std::string(4096, '\0'),
       "400"},
      {"gauge measure huge",
       four_extents(400, std::endian::little) + gauge::bytes_of(1.5, std::endian::little) + data,
       "400"},
      {"sparse triangles huge", market + "coordinate pattern general\n9 9 900000000000000\n1 2\n",
       "900000000000000"},
      {"sparse multiply huge huge --mask huge",
       market + "array real general\n3000000000 3000000000\n1\n", "000000000"},
      {"md energy huge inpcrd",
       replaced(kPrmtop, "       4       2       2", "99999999       2       2"), "99999999"},
      {"md energy huge inpcrd",
       replaced(kPrmtop, "       4       2       2", "       499999999       2"), "huge"},
      {"md energy prmtop huge", replaced(kInpcrd, "    4", "2000000000"), "2000000000"}};
  const Shell shell;
  shell.folder.write("prmtop", kPrmtop);
  shell.folder.write("inpcrd", kInpcrd);
  for (const auto& [words, bytes, cause] : cases) {
    CAPTURE(words);
    shell.folder.write("huge", bytes);
    const std::string capped =
        fmt::format(R"(-c "ulimit -v 1000000 -t 5; exec '{}' {} --backend cpu --threads 1")",
                    environment("LOCKSTEP_TEST_PROGRAM"), words);
    check_one_error(shell.start(0, "bash", capped), cause);
  }
}

}  // namespace
}  // namespace lockstep::test
