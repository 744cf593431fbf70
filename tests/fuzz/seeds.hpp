/// Small valid files of each format, for mutations to start from.
#pragma once

#include "fuzz/parsers.hpp"
#include "lockstep/exec/region.hpp"

namespace lockstep::test::fuzz {

/// The size of the seeds' lattices, which a bare LIME file doesn't state. Four ranks can share it.
inline constexpr exec::Coords kSeedLattice{2, 1, 1, 4};
/// Of the seeds' .raw model, which is of RNA.
inline constexpr int kSeedColumns = 3;

Seeds text_seeds(const Bench& bench);
Seeds toml_seeds(const Bench& bench);
Seeds nersc_seeds(const Bench& bench);
Seeds lime_seeds(const Bench& bench);
Seeds milc_seeds(const Bench& bench);
Seeds openqcd_seeds(const Bench& bench);
Seeds matrix_seeds(const Bench& bench);
Seeds edge_seeds(const Bench& bench);
Seeds alignment_seeds(const Bench& bench);
Seeds contact_seeds(const Bench& bench);
Seeds raw_seeds(const Bench& bench);
Seeds prmtop_seeds(const Bench& bench);
Seeds system_seeds(const Bench& bench);
Seeds coordinate_seeds(const Bench& bench);
Seeds expression_seeds(const Bench& bench);
Seeds selection_seeds(const Bench& bench);
Seeds potential_seeds(const Bench& bench);

}  // namespace lockstep::test::fuzz
