/// Declares the few CUDA built-ins that the .cu files use, so that clang-tidy can parse them.
#pragma once
#pragma clang system_header

#define __CUDACC__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __forceinline__ inline
#define __shared__ __attribute__((shared))
#define __grid_constant__
#define __launch_bounds__(...)

// The toolkit's headers are read as plain C++, and must leave the attributes above alone.
#pragma push_macro("__host__")
#pragma push_macro("__device__")
#pragma push_macro("__global__")
#pragma push_macro("__shared__")
#pragma push_macro("__forceinline__")
#undef __CUDACC__
#include <Random123/philox.h>
#include <cuda_runtime.h>
#define __CUDACC__
#pragma pop_macro("__host__")
#pragma pop_macro("__device__")
#pragma pop_macro("__global__")
#pragma pop_macro("__shared__")
#pragma pop_macro("__forceinline__")

extern const __device__ uint3 threadIdx, blockIdx, blockDim, gridDim;
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void* = nullptr);

template <class T>
__device__ T __shfl_sync(unsigned, T, int);
template <class T>
__device__ T __shfl_xor_sync(unsigned, T, int);
template <class T>
__device__ T __shfl_up_sync(unsigned, T, int);
__device__ int __all_sync(unsigned, bool);
__device__ int __popc(unsigned);
__device__ float fmin(float, float);
__device__ float fmax(float, float);
__device__ double fmin(double, double);
__device__ double fmax(double, double);
__device__ unsigned __ballot_sync(unsigned, bool);
__device__ int __any_sync(unsigned, bool);
__device__ void __syncwarp();
__device__ void __syncthreads();
__device__ int __syncthreads_or(int);
__device__ void __threadfence();
__device__ unsigned atomicInc(unsigned*, unsigned);
template <class T>
__device__ T __ldcg(const T*);
__device__ size_t __cvta_generic_to_shared(const void*);
__device__ int __ffs(unsigned);
__device__ int __clz(unsigned);
template <class T>
__device__ T __ldg(const T*);
template <class T>
__device__ T __ldcs(const T*);
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel*, cudaFuncAttribute, int) {
  return cudaSuccess;
}
template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, Kernel*) {
  return cudaSuccess;
}
__device__ unsigned long long atomicAdd(unsigned long long*, unsigned long long);
__device__ unsigned atomicOr(unsigned*, unsigned);
__device__ unsigned atomicMin(unsigned*, unsigned);
__device__ unsigned atomicCAS(unsigned*, unsigned, unsigned);
__device__ unsigned __umulhi(unsigned, unsigned);
__device__ unsigned min(unsigned, unsigned);
__device__ unsigned max(unsigned, unsigned);
namespace std {
__device__ double fma(double, double, double);
__device__ double ceil(double);
}  // namespace std
