/// The signatures of the formats. A new coordinate format is one more test in `parse_coordinates`.
#include "md/formats/detect.hpp"

#include <string>
#include <string_view>

#include "io/text/strings.hpp"
#include "md/formats/amber/inpcrd.hpp"
#include "md/formats/amber/netcdf.hpp"
#include "md/formats/arrays.hpp"
#include "md/formats/mmcif.hpp"
#include "md/formats/openmm/state_xml.hpp"
#include "md/formats/pdb.hpp"
#include "md/formats/run_file.hpp"

namespace lockstep::md {

bool looks_like_netcdf(std::string_view head) {
  return head.starts_with("CDF\x01") || head.starts_with("CDF\x02") || head.starts_with("CDF\x05");
}

bool is_xml(const InputText& file) { return io::trimmed(file.content).starts_with('<'); }

bool is_prmtop(const InputText& file) {
  const std::string head = io::upper_case(io::trimmed(file.content).substr(0, 8));
  return head == "%VERSION" || head.starts_with("%FLAG") || head == "%COMMENT";
}

CoordinateFile parse_coordinates(const comm::Context& context, const InputText& file,
                                 const io::Log& log) {
  if (const io::Data* data = coordinate_arrays(context.ranks(), file.path)) {
    return {state_in(context, *data, file.path)};
  }
  if (file.content.starts_with("\x89HDF")) {
    return {stored_state(context.ranks(), io::RunFileReader(context, file.path, kApplication))};
  }
  if (looks_like_netcdf(file.content)) {
    return read_netcdf_restart(file);
  }
  if (is_prmtop(file)) {
    file.refuse(
        "is a prmtop, expected coordinates; give the system first and then the coordinates");
  }
  if (is_xml(file)) {
    return {read_state_xml(file)};
  }
  if (io::lower_case(file.content).find("_atom_site.") != std::string::npos) {
    return read_mmcif(file, log);
  }
  return looks_like_pdb(file) ? read_pdb(file, log) : read_inpcrd(file);
}

}  // namespace lockstep::md
