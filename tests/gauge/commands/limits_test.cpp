/// Headers that claim an absurd size.
#include "cli/limits.hpp"
#include "gauge/formats/header.hpp"
#include "gauge/formats/lime.hpp"

namespace lockstep::test {
namespace {

std::string four_extents(int extent, std::endian order) {
  const std::string one = gauge::bytes_of(extent, order);
  return one + one + one + one;
}

TEST_CASE("an absurd size in a header is refused at once by gauge", "[.cli][limits]") {
  const Shell shell;
  const std::string data(4096, '\1');
  const std::string ildg =
      gauge::lime_record("ildg-format",
                         "<f><field>su3gauge</field><precision>64</precision><lx>300</lx>"
                         "<ly>300</ly><lz>300</lz><lt>300</lt></f>",
                         gauge::LimePosition::middle) +
      gauge::lime_record_header("ildg-binary-data", 576 * 8'100'000'000, gauge::LimePosition::last);
  check_refused_at_once(
      shell,
      {{"gauge measure huge",
        "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE\nDIMENSION_1 = 60000\nDIMENSION_2 = 60000\n"
        "DIMENSION_3 = 60000\nDIMENSION_4 = 60000\nEND_HEADER\n" +
            data,
        "60000"},
       {"gauge measure huge", ildg + data, "truncated"},
       {"gauge measure huge",
        gauge::lime_record_header("ildg-format", std::uint64_t{1} << 60,
                                  gauge::LimePosition::middle) +
            data,
        "truncated"},
       {"gauge measure huge",
        gauge::bytes_of(20103, std::endian::big) + four_extents(400, std::endian::big) +
            std::string(4096, '\0'),
        "400"},
       {"gauge measure huge",
        four_extents(400, std::endian::little) + gauge::bytes_of(1.5, std::endian::little) + data,
        "400"}});
}

}  // namespace
}  // namespace lockstep::test
