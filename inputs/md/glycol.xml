<?xml version="1.0" ?>
<System type="System" version="1">
 <!-- Pentaethylene glycol, HO-(CH2-CH2-O)5-H, in OBC2 water. Bonds to hydrogen are constrained, and
      hydrogens weigh 1.5 amu. The parameters are round numbers for an example, and fitted to nothing. -->
 <PeriodicBoxVectors><A x="2" y="0" z="0"/><B x="0" y="2" z="0"/><C x="0" y="0" z="2"/></PeriodicBoxVectors>
 <Particles>
  <Particle mass="1.5"/>
  <Particle mass="15.5"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="16"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="16"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="16"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="16"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="11"/>
  <Particle mass="1.5"/>
  <Particle mass="1.5"/>
  <Particle mass="15.5"/>
  <Particle mass="1.5"/>
 </Particles>
 <Constraints>
  <Constraint p1="0" p2="1" d="0.096"/>
  <Constraint p1="2" p2="3" d="0.109"/>
  <Constraint p1="2" p2="4" d="0.109"/>
  <Constraint p1="5" p2="6" d="0.109"/>
  <Constraint p1="5" p2="7" d="0.109"/>
  <Constraint p1="9" p2="10" d="0.109"/>
  <Constraint p1="9" p2="11" d="0.109"/>
  <Constraint p1="12" p2="13" d="0.109"/>
  <Constraint p1="12" p2="14" d="0.109"/>
  <Constraint p1="16" p2="17" d="0.109"/>
  <Constraint p1="16" p2="18" d="0.109"/>
  <Constraint p1="19" p2="20" d="0.109"/>
  <Constraint p1="19" p2="21" d="0.109"/>
  <Constraint p1="23" p2="24" d="0.109"/>
  <Constraint p1="23" p2="25" d="0.109"/>
  <Constraint p1="26" p2="27" d="0.109"/>
  <Constraint p1="26" p2="28" d="0.109"/>
  <Constraint p1="30" p2="31" d="0.109"/>
  <Constraint p1="30" p2="32" d="0.109"/>
  <Constraint p1="33" p2="34" d="0.109"/>
  <Constraint p1="33" p2="35" d="0.109"/>
  <Constraint p1="36" p2="37" d="0.096"/>
 </Constraints>
 <Forces>
  <Force type="HarmonicBondForce" version="1">
   <Bonds>
    <Bond p1="1" p2="2" d="0.141" k="250000"/>
    <Bond p1="2" p2="5" d="0.153" k="250000"/>
    <Bond p1="5" p2="8" d="0.141" k="250000"/>
    <Bond p1="8" p2="9" d="0.141" k="250000"/>
    <Bond p1="9" p2="12" d="0.153" k="250000"/>
    <Bond p1="12" p2="15" d="0.141" k="250000"/>
    <Bond p1="15" p2="16" d="0.141" k="250000"/>
    <Bond p1="16" p2="19" d="0.153" k="250000"/>
    <Bond p1="19" p2="22" d="0.141" k="250000"/>
    <Bond p1="22" p2="23" d="0.141" k="250000"/>
    <Bond p1="23" p2="26" d="0.153" k="250000"/>
    <Bond p1="26" p2="29" d="0.141" k="250000"/>
    <Bond p1="29" p2="30" d="0.141" k="250000"/>
    <Bond p1="30" p2="33" d="0.153" k="250000"/>
    <Bond p1="33" p2="36" d="0.141" k="250000"/>
   </Bonds>
  </Force>
  <Force type="HarmonicAngleForce" version="1">
   <Angles>
    <Angle p1="0" p2="1" p3="2" a="1.911" k="300"/>
    <Angle p1="1" p2="2" p3="3" a="1.911" k="300"/>
    <Angle p1="1" p2="2" p3="4" a="1.911" k="300"/>
    <Angle p1="1" p2="2" p3="5" a="1.911" k="450"/>
    <Angle p1="3" p2="2" p3="4" a="1.911" k="300"/>
    <Angle p1="3" p2="2" p3="5" a="1.911" k="300"/>
    <Angle p1="4" p2="2" p3="5" a="1.911" k="300"/>
    <Angle p1="2" p2="5" p3="6" a="1.911" k="300"/>
    <Angle p1="2" p2="5" p3="7" a="1.911" k="300"/>
    <Angle p1="2" p2="5" p3="8" a="1.911" k="450"/>
    <Angle p1="6" p2="5" p3="7" a="1.911" k="300"/>
    <Angle p1="6" p2="5" p3="8" a="1.911" k="300"/>
    <Angle p1="7" p2="5" p3="8" a="1.911" k="300"/>
    <Angle p1="5" p2="8" p3="9" a="1.911" k="450"/>
    <Angle p1="8" p2="9" p3="10" a="1.911" k="300"/>
    <Angle p1="8" p2="9" p3="11" a="1.911" k="300"/>
    <Angle p1="8" p2="9" p3="12" a="1.911" k="450"/>
    <Angle p1="10" p2="9" p3="11" a="1.911" k="300"/>
    <Angle p1="10" p2="9" p3="12" a="1.911" k="300"/>
    <Angle p1="11" p2="9" p3="12" a="1.911" k="300"/>
    <Angle p1="9" p2="12" p3="13" a="1.911" k="300"/>
    <Angle p1="9" p2="12" p3="14" a="1.911" k="300"/>
    <Angle p1="9" p2="12" p3="15" a="1.911" k="450"/>
    <Angle p1="13" p2="12" p3="14" a="1.911" k="300"/>
    <Angle p1="13" p2="12" p3="15" a="1.911" k="300"/>
    <Angle p1="14" p2="12" p3="15" a="1.911" k="300"/>
    <Angle p1="12" p2="15" p3="16" a="1.911" k="450"/>
    <Angle p1="15" p2="16" p3="17" a="1.911" k="300"/>
    <Angle p1="15" p2="16" p3="18" a="1.911" k="300"/>
    <Angle p1="15" p2="16" p3="19" a="1.911" k="450"/>
    <Angle p1="17" p2="16" p3="18" a="1.911" k="300"/>
    <Angle p1="17" p2="16" p3="19" a="1.911" k="300"/>
    <Angle p1="18" p2="16" p3="19" a="1.911" k="300"/>
    <Angle p1="16" p2="19" p3="20" a="1.911" k="300"/>
    <Angle p1="16" p2="19" p3="21" a="1.911" k="300"/>
    <Angle p1="16" p2="19" p3="22" a="1.911" k="450"/>
    <Angle p1="20" p2="19" p3="21" a="1.911" k="300"/>
    <Angle p1="20" p2="19" p3="22" a="1.911" k="300"/>
    <Angle p1="21" p2="19" p3="22" a="1.911" k="300"/>
    <Angle p1="19" p2="22" p3="23" a="1.911" k="450"/>
    <Angle p1="22" p2="23" p3="24" a="1.911" k="300"/>
    <Angle p1="22" p2="23" p3="25" a="1.911" k="300"/>
    <Angle p1="22" p2="23" p3="26" a="1.911" k="450"/>
    <Angle p1="24" p2="23" p3="25" a="1.911" k="300"/>
    <Angle p1="24" p2="23" p3="26" a="1.911" k="300"/>
    <Angle p1="25" p2="23" p3="26" a="1.911" k="300"/>
    <Angle p1="23" p2="26" p3="27" a="1.911" k="300"/>
    <Angle p1="23" p2="26" p3="28" a="1.911" k="300"/>
    <Angle p1="23" p2="26" p3="29" a="1.911" k="450"/>
    <Angle p1="27" p2="26" p3="28" a="1.911" k="300"/>
    <Angle p1="27" p2="26" p3="29" a="1.911" k="300"/>
    <Angle p1="28" p2="26" p3="29" a="1.911" k="300"/>
    <Angle p1="26" p2="29" p3="30" a="1.911" k="450"/>
    <Angle p1="29" p2="30" p3="31" a="1.911" k="300"/>
    <Angle p1="29" p2="30" p3="32" a="1.911" k="300"/>
    <Angle p1="29" p2="30" p3="33" a="1.911" k="450"/>
    <Angle p1="31" p2="30" p3="32" a="1.911" k="300"/>
    <Angle p1="31" p2="30" p3="33" a="1.911" k="300"/>
    <Angle p1="32" p2="30" p3="33" a="1.911" k="300"/>
    <Angle p1="30" p2="33" p3="34" a="1.911" k="300"/>
    <Angle p1="30" p2="33" p3="35" a="1.911" k="300"/>
    <Angle p1="30" p2="33" p3="36" a="1.911" k="450"/>
    <Angle p1="34" p2="33" p3="35" a="1.911" k="300"/>
    <Angle p1="34" p2="33" p3="36" a="1.911" k="300"/>
    <Angle p1="35" p2="33" p3="36" a="1.911" k="300"/>
    <Angle p1="33" p2="36" p3="37" a="1.911" k="300"/>
   </Angles>
  </Force>
  <Force type="PeriodicTorsionForce" version="1">
   <Torsions>
    <Torsion p1="0" p2="1" p3="2" p4="5" periodicity="3" phase="0" k="2"/>
    <Torsion p1="1" p2="2" p3="5" p4="8" periodicity="3" phase="0" k="4"/>
    <Torsion p1="2" p2="5" p3="8" p4="9" periodicity="3" phase="0" k="2"/>
    <Torsion p1="5" p2="8" p3="9" p4="12" periodicity="3" phase="0" k="2"/>
    <Torsion p1="8" p2="9" p3="12" p4="15" periodicity="3" phase="0" k="4"/>
    <Torsion p1="9" p2="12" p3="15" p4="16" periodicity="3" phase="0" k="2"/>
    <Torsion p1="12" p2="15" p3="16" p4="19" periodicity="3" phase="0" k="2"/>
    <Torsion p1="15" p2="16" p3="19" p4="22" periodicity="3" phase="0" k="4"/>
    <Torsion p1="16" p2="19" p3="22" p4="23" periodicity="3" phase="0" k="2"/>
    <Torsion p1="19" p2="22" p3="23" p4="26" periodicity="3" phase="0" k="2"/>
    <Torsion p1="22" p2="23" p3="26" p4="29" periodicity="3" phase="0" k="4"/>
    <Torsion p1="23" p2="26" p3="29" p4="30" periodicity="3" phase="0" k="2"/>
    <Torsion p1="26" p2="29" p3="30" p4="33" periodicity="3" phase="0" k="2"/>
    <Torsion p1="29" p2="30" p3="33" p4="36" periodicity="3" phase="0" k="4"/>
    <Torsion p1="30" p2="33" p3="36" p4="37" periodicity="3" phase="0" k="2"/>
    <Torsion p1="1" p2="2" p3="5" p4="8" periodicity="2" phase="0" k="2"/>
    <Torsion p1="8" p2="9" p3="12" p4="15" periodicity="2" phase="0" k="2"/>
    <Torsion p1="15" p2="16" p3="19" p4="22" periodicity="2" phase="0" k="2"/>
    <Torsion p1="22" p2="23" p3="26" p4="29" periodicity="2" phase="0" k="2"/>
    <Torsion p1="29" p2="30" p3="33" p4="36" periodicity="2" phase="0" k="2"/>
   </Torsions>
  </Force>
  <Force type="NonbondedForce" version="1" method="0" cutoff="1" rfDielectric="1" ewaldTolerance="0.0005" dispersionCorrection="0">
   <Particles>
    <Particle q="0.4" sig="0.1" eps="0.05"/>
    <Particle q="-0.6" sig="0.3" eps="0.6"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="-0.4" sig="0.3" eps="0.6"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="-0.4" sig="0.3" eps="0.6"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="-0.4" sig="0.3" eps="0.6"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="-0.4" sig="0.3" eps="0.6"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.14" sig="0.35" eps="0.3"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="0.03" sig="0.25" eps="0.1"/>
    <Particle q="-0.6" sig="0.3" eps="0.6"/>
    <Particle q="0.4" sig="0.1" eps="0.05"/>
   </Particles>
   <Exceptions>
    <Exception p1="0" p2="1" q="0" sig="1" eps="0"/>
    <Exception p1="1" p2="2" q="0" sig="1" eps="0"/>
    <Exception p1="2" p2="3" q="0" sig="1" eps="0"/>
    <Exception p1="2" p2="4" q="0" sig="1" eps="0"/>
    <Exception p1="2" p2="5" q="0" sig="1" eps="0"/>
    <Exception p1="5" p2="6" q="0" sig="1" eps="0"/>
    <Exception p1="5" p2="7" q="0" sig="1" eps="0"/>
    <Exception p1="5" p2="8" q="0" sig="1" eps="0"/>
    <Exception p1="8" p2="9" q="0" sig="1" eps="0"/>
    <Exception p1="9" p2="10" q="0" sig="1" eps="0"/>
    <Exception p1="9" p2="11" q="0" sig="1" eps="0"/>
    <Exception p1="9" p2="12" q="0" sig="1" eps="0"/>
    <Exception p1="12" p2="13" q="0" sig="1" eps="0"/>
    <Exception p1="12" p2="14" q="0" sig="1" eps="0"/>
    <Exception p1="12" p2="15" q="0" sig="1" eps="0"/>
    <Exception p1="15" p2="16" q="0" sig="1" eps="0"/>
    <Exception p1="16" p2="17" q="0" sig="1" eps="0"/>
    <Exception p1="16" p2="18" q="0" sig="1" eps="0"/>
    <Exception p1="16" p2="19" q="0" sig="1" eps="0"/>
    <Exception p1="19" p2="20" q="0" sig="1" eps="0"/>
    <Exception p1="19" p2="21" q="0" sig="1" eps="0"/>
    <Exception p1="19" p2="22" q="0" sig="1" eps="0"/>
    <Exception p1="22" p2="23" q="0" sig="1" eps="0"/>
    <Exception p1="23" p2="24" q="0" sig="1" eps="0"/>
    <Exception p1="23" p2="25" q="0" sig="1" eps="0"/>
    <Exception p1="23" p2="26" q="0" sig="1" eps="0"/>
    <Exception p1="26" p2="27" q="0" sig="1" eps="0"/>
    <Exception p1="26" p2="28" q="0" sig="1" eps="0"/>
    <Exception p1="26" p2="29" q="0" sig="1" eps="0"/>
    <Exception p1="29" p2="30" q="0" sig="1" eps="0"/>
    <Exception p1="30" p2="31" q="0" sig="1" eps="0"/>
    <Exception p1="30" p2="32" q="0" sig="1" eps="0"/>
    <Exception p1="30" p2="33" q="0" sig="1" eps="0"/>
    <Exception p1="33" p2="34" q="0" sig="1" eps="0"/>
    <Exception p1="33" p2="35" q="0" sig="1" eps="0"/>
    <Exception p1="33" p2="36" q="0" sig="1" eps="0"/>
    <Exception p1="36" p2="37" q="0" sig="1" eps="0"/>
    <Exception p1="0" p2="2" q="0" sig="1" eps="0"/>
    <Exception p1="1" p2="3" q="0" sig="1" eps="0"/>
    <Exception p1="1" p2="4" q="0" sig="1" eps="0"/>
    <Exception p1="1" p2="5" q="0" sig="1" eps="0"/>
    <Exception p1="3" p2="4" q="0" sig="1" eps="0"/>
    <Exception p1="3" p2="5" q="0" sig="1" eps="0"/>
    <Exception p1="4" p2="5" q="0" sig="1" eps="0"/>
    <Exception p1="2" p2="6" q="0" sig="1" eps="0"/>
    <Exception p1="2" p2="7" q="0" sig="1" eps="0"/>
    <Exception p1="2" p2="8" q="0" sig="1" eps="0"/>
    <Exception p1="6" p2="7" q="0" sig="1" eps="0"/>
    <Exception p1="6" p2="8" q="0" sig="1" eps="0"/>
    <Exception p1="7" p2="8" q="0" sig="1" eps="0"/>
    <Exception p1="5" p2="9" q="0" sig="1" eps="0"/>
    <Exception p1="8" p2="10" q="0" sig="1" eps="0"/>
    <Exception p1="8" p2="11" q="0" sig="1" eps="0"/>
    <Exception p1="8" p2="12" q="0" sig="1" eps="0"/>
    <Exception p1="10" p2="11" q="0" sig="1" eps="0"/>
    <Exception p1="10" p2="12" q="0" sig="1" eps="0"/>
    <Exception p1="11" p2="12" q="0" sig="1" eps="0"/>
    <Exception p1="9" p2="13" q="0" sig="1" eps="0"/>
    <Exception p1="9" p2="14" q="0" sig="1" eps="0"/>
    <Exception p1="9" p2="15" q="0" sig="1" eps="0"/>
    <Exception p1="13" p2="14" q="0" sig="1" eps="0"/>
    <Exception p1="13" p2="15" q="0" sig="1" eps="0"/>
    <Exception p1="14" p2="15" q="0" sig="1" eps="0"/>
    <Exception p1="12" p2="16" q="0" sig="1" eps="0"/>
    <Exception p1="15" p2="17" q="0" sig="1" eps="0"/>
    <Exception p1="15" p2="18" q="0" sig="1" eps="0"/>
    <Exception p1="15" p2="19" q="0" sig="1" eps="0"/>
    <Exception p1="17" p2="18" q="0" sig="1" eps="0"/>
    <Exception p1="17" p2="19" q="0" sig="1" eps="0"/>
    <Exception p1="18" p2="19" q="0" sig="1" eps="0"/>
    <Exception p1="16" p2="20" q="0" sig="1" eps="0"/>
    <Exception p1="16" p2="21" q="0" sig="1" eps="0"/>
    <Exception p1="16" p2="22" q="0" sig="1" eps="0"/>
    <Exception p1="20" p2="21" q="0" sig="1" eps="0"/>
    <Exception p1="20" p2="22" q="0" sig="1" eps="0"/>
    <Exception p1="21" p2="22" q="0" sig="1" eps="0"/>
    <Exception p1="19" p2="23" q="0" sig="1" eps="0"/>
    <Exception p1="22" p2="24" q="0" sig="1" eps="0"/>
    <Exception p1="22" p2="25" q="0" sig="1" eps="0"/>
    <Exception p1="22" p2="26" q="0" sig="1" eps="0"/>
    <Exception p1="24" p2="25" q="0" sig="1" eps="0"/>
    <Exception p1="24" p2="26" q="0" sig="1" eps="0"/>
    <Exception p1="25" p2="26" q="0" sig="1" eps="0"/>
    <Exception p1="23" p2="27" q="0" sig="1" eps="0"/>
    <Exception p1="23" p2="28" q="0" sig="1" eps="0"/>
    <Exception p1="23" p2="29" q="0" sig="1" eps="0"/>
    <Exception p1="27" p2="28" q="0" sig="1" eps="0"/>
    <Exception p1="27" p2="29" q="0" sig="1" eps="0"/>
    <Exception p1="28" p2="29" q="0" sig="1" eps="0"/>
    <Exception p1="26" p2="30" q="0" sig="1" eps="0"/>
    <Exception p1="29" p2="31" q="0" sig="1" eps="0"/>
    <Exception p1="29" p2="32" q="0" sig="1" eps="0"/>
    <Exception p1="29" p2="33" q="0" sig="1" eps="0"/>
    <Exception p1="31" p2="32" q="0" sig="1" eps="0"/>
    <Exception p1="31" p2="33" q="0" sig="1" eps="0"/>
    <Exception p1="32" p2="33" q="0" sig="1" eps="0"/>
    <Exception p1="30" p2="34" q="0" sig="1" eps="0"/>
    <Exception p1="30" p2="35" q="0" sig="1" eps="0"/>
    <Exception p1="30" p2="36" q="0" sig="1" eps="0"/>
    <Exception p1="34" p2="35" q="0" sig="1" eps="0"/>
    <Exception p1="34" p2="36" q="0" sig="1" eps="0"/>
    <Exception p1="35" p2="36" q="0" sig="1" eps="0"/>
    <Exception p1="33" p2="37" q="0" sig="1" eps="0"/>
    <Exception p1="0" p2="3" q="0.0096" sig="0.175" eps="0.035"/>
    <Exception p1="0" p2="4" q="0.0096" sig="0.175" eps="0.035"/>
    <Exception p1="0" p2="5" q="0.0448" sig="0.225" eps="0.061"/>
    <Exception p1="1" p2="6" q="-0.0144" sig="0.275" eps="0.12"/>
    <Exception p1="1" p2="7" q="-0.0144" sig="0.275" eps="0.12"/>
    <Exception p1="1" p2="8" q="0.192" sig="0.3" eps="0.3"/>
    <Exception p1="3" p2="6" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="3" p2="7" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="3" p2="8" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="4" p2="6" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="4" p2="7" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="4" p2="8" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="2" p2="9" q="0.01568" sig="0.35" eps="0.15"/>
    <Exception p1="6" p2="9" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="7" p2="9" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="5" p2="10" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="5" p2="11" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="5" p2="12" q="0.01568" sig="0.35" eps="0.15"/>
    <Exception p1="8" p2="13" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="8" p2="14" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="8" p2="15" q="0.128" sig="0.3" eps="0.3"/>
    <Exception p1="10" p2="13" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="10" p2="14" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="10" p2="15" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="11" p2="13" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="11" p2="14" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="11" p2="15" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="9" p2="16" q="0.01568" sig="0.35" eps="0.15"/>
    <Exception p1="13" p2="16" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="14" p2="16" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="12" p2="17" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="12" p2="18" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="12" p2="19" q="0.01568" sig="0.35" eps="0.15"/>
    <Exception p1="15" p2="20" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="15" p2="21" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="15" p2="22" q="0.128" sig="0.3" eps="0.3"/>
    <Exception p1="17" p2="20" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="17" p2="21" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="17" p2="22" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="18" p2="20" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="18" p2="21" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="18" p2="22" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="16" p2="23" q="0.01568" sig="0.35" eps="0.15"/>
    <Exception p1="20" p2="23" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="21" p2="23" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="19" p2="24" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="19" p2="25" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="19" p2="26" q="0.01568" sig="0.35" eps="0.15"/>
    <Exception p1="22" p2="27" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="22" p2="28" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="22" p2="29" q="0.128" sig="0.3" eps="0.3"/>
    <Exception p1="24" p2="27" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="24" p2="28" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="24" p2="29" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="25" p2="27" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="25" p2="28" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="25" p2="29" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="23" p2="30" q="0.01568" sig="0.35" eps="0.15"/>
    <Exception p1="27" p2="30" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="28" p2="30" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="26" p2="31" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="26" p2="32" q="0.00336" sig="0.3" eps="0.087"/>
    <Exception p1="26" p2="33" q="0.01568" sig="0.35" eps="0.15"/>
    <Exception p1="29" p2="34" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="29" p2="35" q="-0.0096" sig="0.275" eps="0.12"/>
    <Exception p1="29" p2="36" q="0.192" sig="0.3" eps="0.3"/>
    <Exception p1="31" p2="34" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="31" p2="35" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="31" p2="36" q="-0.0144" sig="0.275" eps="0.12"/>
    <Exception p1="32" p2="34" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="32" p2="35" q="0.00072" sig="0.25" eps="0.05"/>
    <Exception p1="32" p2="36" q="-0.0144" sig="0.275" eps="0.12"/>
    <Exception p1="30" p2="37" q="0.0448" sig="0.225" eps="0.061"/>
    <Exception p1="34" p2="37" q="0.0096" sig="0.175" eps="0.035"/>
    <Exception p1="35" p2="37" q="0.0096" sig="0.175" eps="0.035"/>
   </Exceptions>
  </Force>
  <Force type="GBSAOBCForce" version="2" method="0" cutoff="1" soluteDielectric="1" solventDielectric="78.5" surfaceAreaEnergy="2.25936">
   <Particles>
    <Particle q="0.4" r="0.12" scale="0.85"/>
    <Particle q="-0.6" r="0.15" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="-0.4" r="0.15" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="-0.4" r="0.15" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="-0.4" r="0.15" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="-0.4" r="0.15" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.14" r="0.17" scale="0.72"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="0.03" r="0.12" scale="0.85"/>
    <Particle q="-0.6" r="0.15" scale="0.85"/>
    <Particle q="0.4" r="0.12" scale="0.85"/>
   </Particles>
  </Force>
  <Force type="CMMotionRemover" version="1" frequency="1"/>
 </Forces>
</System>
