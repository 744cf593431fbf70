/// The meaning of `--potential`, which is a table if it names a file, and otherwise a formula.
#pragma once

#include <memory>
#include <string>

#include "inflation/models/potential.hpp"
#include "inflation/sampling/driver.hpp"

namespace lockstep::inflation {

/// Returns the option's text if it names a table, and otherwise an empty text. A text that has the
/// form of a file's name, and of no formula, names a table even if there is no such file. Every
/// rank makes the call.
std::string table_among(const comm::Context& context, const std::string& potential);

/// Returns the spline of the table that the option names, or null. Every rank makes the call.
std::shared_ptr<const Spline> read_table(const comm::Context& context,
                                         const std::string& potential);

/// Throws an `InputError` if a resumed run has another formula than its run file, blanks aside. A
/// table is known by its numbers instead. Every rank makes the call.
void check_same_potential(const RunStart& start, const std::string& potential);

}  // namespace lockstep::inflation
