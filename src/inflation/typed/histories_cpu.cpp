/// The CPU's kernels for typed histories.
#include "inflation/typed/column_interpreter.hpp"

namespace lockstep::inflation::detail {

using exec::OpenMp;

template void integrate_histories(OpenMp, const HostHistoryModel<1>&, const EnsembleBatch<float>&);
template void integrate_histories(OpenMp, const HostHistoryModel<1>&, const EnsembleBatch<double>&);
template void integrate_histories(OpenMp, const HostHistoryModel<2>&, const EnsembleBatch<float>&);
template void integrate_histories(OpenMp, const HostHistoryModel<2>&, const EnsembleBatch<double>&);
template void integrate_histories(OpenMp, const HostHistoryModel<3>&, const EnsembleBatch<float>&);
template void integrate_histories(OpenMp, const HostHistoryModel<3>&, const EnsembleBatch<double>&);
template void integrate_histories(OpenMp, const HostHistoryModel<4>&, const EnsembleBatch<float>&);
template void integrate_histories(OpenMp, const HostHistoryModel<4>&, const EnsembleBatch<double>&);

}  // namespace lockstep::inflation::detail
