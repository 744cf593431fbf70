add_library(lockstep STATIC
  gauge/cpu.cpp
  inflation/cpu.cpp
  md/cpu.cpp
  potts/cpu.cpp
  sparse/cpu.cpp
  sparse/semirings.cpp
  comm/communicator.cpp
  comm/context.cpp
  comm/decomposition.cpp
  comm/failure.cpp
  comm/halo.cpp
  comm/halo_plan.cpp
  comm/mpi_transport.cpp
  comm/nccl_transport.cpp
  comm/shuffle.cpp
  comm/traffic.cpp
  comm/world.cpp
  error.cpp
  exec/array.cpp
  exec/cpu_device.cpp
  exec/host_memory.cpp
  exec/machine.cpp
  exec/openmp.cpp
  exec/primitives.cpp
  exec/signals.cpp
  exec/tiling.cpp
  exec/trace.cpp
  gauge/bundler.cpp
  gauge/chain.cpp
  gauge/configuration.cpp
  gauge/convert.cpp
  gauge/discard.cpp
  gauge/ensemble.cpp
  gauge/fields.cpp
  gauge/file_list.cpp
  gauge/file_order.cpp
  gauge/flow_series.cpp
  gauge/flow_summary.cpp
  gauge/formats/header.cpp
  gauge/formats/ildg.cpp
  gauge/formats/lime.cpp
  gauge/formats/milc.cpp
  gauge/formats/nersc.cpp
  gauge/formats/openqcd.cpp
  gauge/formats/payload.cpp
  gauge/hmc.cpp
  gauge/kept_files.cpp
  gauge/loop_series.cpp
  gauge/loop_shapes.cpp
  gauge/parameters.cpp
  gauge/provenance.cpp
  gauge/read.cpp
  gauge/records.cpp
  gauge/run.cpp
  gauge/run_choices.cpp
  gauge/scales.cpp
  gauge/start_file.cpp
  gauge/theory.cpp
  gauge/write.cpp
  inflation/campaign.cpp
  inflation/doubts.cpp
  inflation/ensemble.cpp
  inflation/fingerprint.cpp
  inflation/flight_plan.cpp
  inflation/forecasts.cpp
  inflation/guide.cpp
  inflation/guide_table.cpp
  inflation/histogram.cpp
  inflation/horizon.cpp
  inflation/parameters.cpp
  inflation/passage.cpp
  inflation/passage_models.cpp
  inflation/pilot.cpp
  inflation/potential.cpp
  inflation/potential_table.cpp
  inflation/quartic.cpp
  inflation/reading.cpp
  inflation/route.cpp
  inflation/schedule.cpp
  inflation/summary.cpp
  inflation/survey.cpp
  inflation/table_columns.cpp
  inflation/tally.cpp
  inflation/time_step.cpp
  inflation/value_function.cpp
  inflation/verdicts.cpp
  inflation/worths.cpp
  io/checkpoints.cpp
  io/command_line.cpp
  io/console.cpp
  io/duration.cpp
  io/growing_file.cpp
  io/hdf5.cpp
  io/input_file.cpp
  io/lock.cpp
  io/log.cpp
  io/long_run.cpp
  io/output.cpp
  io/output_claim.cpp
  io/parameters.cpp
  io/raw_file.cpp
  io/resuming.cpp
  io/run_file.cpp
  io/side_outputs.cpp
  io/text.cpp
  io/text_file.cpp
  io/toml.cpp
  io/write_behind.cpp
  md/atom_names.cpp
  md/atom_order.cpp
  md/averages.cpp
  md/bond_graph.cpp
  md/checks.cpp
  md/coordinates.cpp
  md/custom_forces.cpp
  md/dynamics.cpp
  md/expression.cpp
  md/faults.cpp
  md/fetch.cpp
  md/files.cpp
  md/force_field.cpp
  md/job.cpp
  md/minimize.cpp
  md/parameters.cpp
  md/prmtop.cpp
  md/prmtop_context.cpp
  md/prmtop_sections.cpp
  md/provenance.cpp
  md/recorder.cpp
  md/run.cpp
  md/run_choices.cpp
  md/single_point.cpp
  md/state_xml.cpp
  md/system_xml.cpp
  md/text.cpp
  md/tile_table.cpp
  md/topology.cpp
  md/trajectory.cpp
  md/xml.cpp
  optimize/conjugate_gradients.cpp
  optimize/layout.cpp
  optimize/lbfgs.cpp
  optimize/line_search.cpp
  optimize/minimizer.cpp
  optimize/pass.cpp
  optimize/settings.cpp
  potts/alignment.cpp
  potts/alphabet.cpp
  potts/ccmpred_files.cpp
  potts/cells.cpp
  potts/contact_files.cpp
  potts/contacts.cpp
  potts/cpu_products.cpp
  potts/fit.cpp
  potts/focus.cpp
  potts/generate.cpp
  potts/ghosts.cpp
  potts/insertions.cpp
  potts/job.cpp
  potts/memory.cpp
  potts/model.cpp
  potts/model_files.cpp
  potts/objective.cpp
  potts/parameters.cpp
  potts/plan.cpp
  potts/read.cpp
  potts/records.cpp
  potts/run_files.cpp
  potts/stated.cpp
  potts/table.cpp
  reduce/accumulator.cpp
  reduce/digest.cpp
  reduce/exact_sum.cpp
  reduce/sums.cpp
  reduce/wide_sum.cpp
  sparse/cells.cpp
  sparse/columns.cpp
  sparse/fields.cpp
  sparse/graph.cpp
  sparse/grids.cpp
  sparse/header.cpp
  sparse/ids.cpp
  sparse/layout.cpp
  sparse/lines.cpp
  sparse/matrix.cpp
  sparse/names.cpp
  sparse/overflow.cpp
  sparse/product.cpp
  sparse/read.cpp
  sparse/reader.cpp
  sparse/rows.cpp
  sparse/sample.cpp
  sparse/source_text.cpp
  sparse/tasks.cpp
  sparse/titles.cpp
  sparse/write.cpp
  stats/estimate.cpp
  stats/thermalisation.cpp
  version.cpp)
add_library(Lockstep::lockstep ALIAS lockstep)
lockstep_warnings(lockstep)

target_compile_features(lockstep PUBLIC cxx_std_20)
target_include_directories(lockstep PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(lockstep
  PUBLIC Random123::Random123
  PRIVATE MPI::MPI_CXX OpenMP::OpenMP_CXX HDF5::HDF5 ZLIB::ZLIB fmt::fmt tomlplusplus::tomlplusplus
          pugixml::pugixml $<BUILD_INTERFACE:CLI11::CLI11>)

# The promise of equal bits rests on these: every fused multiply-add is one that the code wrote.
target_compile_options(lockstep PUBLIC
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off;--expt-relaxed-constexpr>")
# These change no value, and let loops with comparisons and roots vectorise.
set_source_files_properties(gauge/cpu.cpp inflation/cpu.cpp inflation/worths.cpp md/cpu.cpp potts/cpu.cpp
  PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;-fno-math-errno")
# GCC would note that it has passed vectors in another way before version 4.6.
set_property(SOURCE gauge/cpu.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-psabi)
# A batch of sources would only slow these down: their time goes into kernels, not headers.
set_source_files_properties(gauge/cpu.cpp sparse/cpu.cpp sparse/semirings.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION "${CMAKE_UNITY_BUILD}")
target_compile_definitions(lockstep
  PUBLIC LOCKSTEP_WITH_CUDA=${LOCKSTEP_WITH_CUDA}
  PRIVATE LOCKSTEP_WITH_NCCL=${LOCKSTEP_WITH_NCCL})

set(architectures "")
if(LOCKSTEP_WITH_CUDA)
  target_sources(lockstep PRIVATE
    gauge/cuda.cu comm/pack.cu exec/cuda_device.cpp exec/cuda_probe.cu exec/primitives.cu
    inflation/cuda.cu md/cuda.cu optimize/pass.cu potts/cuda.cu potts/gpu_products.cu
    reduce/cuda.cu sparse/cuda.cu sparse/semirings.cu)
  set_source_files_properties(sparse/cuda.cu PROPERTIES COMPILE_OPTIONS --extended-lambda)
  # The H100's fastest products need its own variant of the architecture. The driver prefers it.
  if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)(90(-real)?|all|all-major)(;|$)" OR
     (CMAKE_CUDA_ARCHITECTURES STREQUAL "native" AND CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^90"))
    set_source_files_properties(potts/gpu_products.cu PROPERTIES
      COMPILE_OPTIONS -gencode=arch=compute_90a,code=sm_90a)
  endif()
  # Users' own kernels need C++20 too. Debian 12's CMake can't ask for that as a feature.
  target_compile_options(lockstep INTERFACE
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<NOT:$<BOOL:$<TARGET_PROPERTY:CUDA_STANDARD>>>>:-std=c++20>")
  # With the static runtime, the program also starts on a machine that has no CUDA.
  target_link_libraries(lockstep PUBLIC CUDA::cudart_static PRIVATE ${CMAKE_DL_LIBS})
  # For lockstep_kernel_sources.
  set_target_properties(lockstep PROPERTIES
    LOCKSTEP_CUDA_COMPILER "${CMAKE_CUDA_COMPILER}"
    LOCKSTEP_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}"
    EXPORT_PROPERTIES "LOCKSTEP_CUDA_COMPILER;LOCKSTEP_CUDA_ARCHITECTURES")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
endif()
if(LOCKSTEP_WITH_NCCL)
  target_include_directories(lockstep SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  set_source_files_properties(comm/nccl_transport.cpp PROPERTIES
    COMPILE_DEFINITIONS LOCKSTEP_NCCL_LIBRARY="${NCCL_LIBRARY}")
endif()

set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS
  LOCKSTEP_VERSION="${PROJECT_VERSION}"
  LOCKSTEP_BUILD_TYPE="$<CONFIG>"
  LOCKSTEP_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  LOCKSTEP_CUDA_VERSION="${CUDAToolkit_VERSION}"
  LOCKSTEP_CUDA_ARCHITECTURES="${architectures}"
  LOCKSTEP_NCCL_VERSION="${NCCL_VERSION}"
  LOCKSTEP_HDF5_VERSION="${HDF5_VERSION}")
