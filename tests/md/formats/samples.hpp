/// One small molecule, in several formats.
#pragma once

namespace lockstep::test {

/// Two hydrogens at the ends of a chain of four atoms.
inline constexpr const char* kPrmtop = R"(%VERSION  VERSION_STAMP = V0001.000
%FLAG TITLE
%FORMAT(20a4)
peroxide
%FLAG POINTERS
%FORMAT(10I8)
       4       2       2       1       2       0       1       0       0       0
       7       1       1       0       0       2       1       1       2       0
       0       0       0       0       0       0       0       0       4       0
       0
%FLAG CHARGE
%FORMAT(5E16.8)
  7.28892000E+00 -7.28892000E+00 -7.28892000E+00  7.28892000E+00
%FLAG MASS
%FORMAT(5E16.8)
  1.00000000E+00  1.60000000E+01  1.60000000E+01  1.00000000E+00
%FLAG ATOM_TYPE_INDEX
%FORMAT(10I8)
       1       2       2       1
%FLAG NUMBER_EXCLUDED_ATOMS
%FORMAT(10I8)
       3       2       1       1
%FLAG NONBONDED_PARM_INDEX
%FORMAT(10I8)
       1       2       2       3
%FLAG BOND_FORCE_CONSTANT
%FORMAT(5E16.8)
  5.00000000E+02  3.00000000E+02
%FLAG BOND_EQUIL_VALUE
%FORMAT(5E16.8)
  1.00000000E+00  1.50000000E+00
%FLAG ANGLE_FORCE_CONSTANT
%FORMAT(5E16.8)
  5.00000000E+01
%FLAG ANGLE_EQUIL_VALUE
%FORMAT(5E16.8)
  1.75000000E+00
%FLAG DIHEDRAL_FORCE_CONSTANT
%FORMAT(5E16.8)
  2.00000000E+00
%FLAG DIHEDRAL_PERIODICITY
%FORMAT(5E16.8)
  2.00000000E+00
%FLAG DIHEDRAL_PHASE
%FORMAT(5E16.8)
  0.00000000E+00
%FLAG LENNARD_JONES_ACOEF
%FORMAT(5E16.8)
  0.00000000E+00  0.00000000E+00  5.31441000E+05
%FLAG LENNARD_JONES_BCOEF
%FORMAT(5E16.8)
  0.00000000E+00  0.00000000E+00  7.29000000E+02
%FLAG BONDS_INC_HYDROGEN
%FORMAT(10I8)
       0       3       1       6       9       1
%FLAG BONDS_WITHOUT_HYDROGEN
%FORMAT(10I8)
       3       6       2
%FLAG ANGLES_INC_HYDROGEN
%FORMAT(10I8)
       0       3       6       1       3       6       9       1
%FLAG ANGLES_WITHOUT_HYDROGEN
%FORMAT(10I8)

%FLAG DIHEDRALS_INC_HYDROGEN
%FORMAT(10I8)
       0       3       6       9       1
%FLAG DIHEDRALS_WITHOUT_HYDROGEN
%FORMAT(10I8)

%FLAG EXCLUDED_ATOMS_LIST
%FORMAT(10I8)
       2       3       4       3       4       4       0
%FLAG RADII
%FORMAT(5E16.8)
  1.20000000E+00  1.50000000E+00  1.50000000E+00  1.20000000E+00
%FLAG SCREEN
%FORMAT(5E16.8)
  8.50000000E-01  8.50000000E-01  8.50000000E-01  8.50000000E-01
)";

inline constexpr const char* kInpcrd = R"(peroxide
    4
  -0.2000000-101.0000000   0.0000000   0.0000000-100.0000000   0.0000000
   1.5000000-100.0000000   0.0000000   1.7000000-100.0000000   1.0000000
)";

inline constexpr const char* kPdb = R"(REMARK   1 peroxide
HETATM    1  H1  PEO A   1      -0.200-101.000   0.000  1.00  0.00           H
HETATM    2  O1  PEO A   1       0.000-100.000   0.000  1.00  0.00           O
HETATM    3  O2  PEO A   1       1.500-100.000   0.000  1.00  0.00           O
HETATM    4  H2  PEO A   1       1.700-100.000   1.000  1.00  0.00           H
END
)";

/// HCT with salt and a cut-off, in OpenMM's forms, and a restraint.
inline constexpr const char* kCustomXml = R"xml(<?xml version="1.0" ?>
<System type="System" version="1">
 <Particles><Particle mass="1"/><Particle mass="16"/><Particle mass="16"/><Particle mass="1"/></Particles>
 <Constraints/>
 <Forces>
  <Force type="CustomGBForce" version="2" method="1" cutoff=".8">
   <PerParticleParameters><Parameter name="charge"/><Parameter name="or"/><Parameter name="sr"/></PerParticleParameters>
   <ComputedValues>
    <Value name="I" type="2" expression="select(step(r+sr2-or1), 0.5*(1/L-1/U+0.25*(r-sr2^2/r)*(1/(U^2)-1/(L^2))+0.5*log(L/U)/r), 0);U=r+sr2;L=max(or1, D);D=abs(r-sr2)"/>
    <Value name="B" type="0" expression="1/(1/or-I)"/>
   </ComputedValues>
   <EnergyTerms>
    <Term type="0" expression="-0.5*138.935485*(1/in-exp(-kappa*B)/out)*charge^2/B; out=78.5; in=2; kappa=.9"/>
    <Term type="2" expression="-138.935485*(1/in-exp(-kappa*f)/out)*charge1*charge2*(1/f-1.25);f=sqrt(r^2+B1*B2*exp(-r^2/(4*B1*B2))); out=78.5; in=2; kappa=0.9"/>
   </EnergyTerms>
   <Particles>
    <Particle param1=".4" param2=".111" param3=".0888"/><Particle param1="-.4" param2=".141" param3=".1128"/>
    <Particle param1="-.4" param2=".141" param3=".1128"/><Particle param1=".4" param2=".111" param3=".0888"/>
   </Particles>
  </Force>
  <Force type="CustomExternalForce" version="1" energy="0.5*k*((x-x0)^2+(y-y0)^2+(z-z0)^2)">
   <PerParticleParameters><Parameter name="x0"/><Parameter name="y0"/><Parameter name="z0"/></PerParticleParameters>
   <GlobalParameters><Parameter name="k" default="100"/></GlobalParameters>
   <Particles><Particle index="1" param1="0" param2="-9" param3="0"/></Particles>
  </Force>
 </Forces>
</System>
)xml";

}  // namespace lockstep::test
