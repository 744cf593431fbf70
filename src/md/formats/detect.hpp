/// Recognises a file's format from its content, and calls that format's reader.
#pragma once

#include <string_view>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/observer.hpp"
#include "md/formats/contents.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// Tells whether a file's first bytes are the signature of classic NetCDF.
bool looks_like_netcdf(std::string_view head);

bool is_xml(const InputText& file);
bool is_prmtop(const InputText& file);

/// Reads coordinates in any supported format. Every rank makes the call.
CoordinateFile parse_coordinates(const comm::Context& context, const InputText& file,
                                 const io::Log& log);

}  // namespace lockstep::md
