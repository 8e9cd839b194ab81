// Compiles the kernels for each instruction set, and lists those that the processor has.

#include "stillwatch/flow/kernels/kernels.h"

// The kernels need vectors of a size known to the compiler. The later forms of AVX-512 add nothing that they use.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_SSE2 | HWY_NEON_WITHOUT_AES | HWY_EMU128 | HWY_BASELINE_TARGETS))

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stillwatch/flow/kernels/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stillwatch/flow/kernels/equations-inl.h"
#include "stillwatch/flow/kernels/fit-inl.h"
#include "stillwatch/flow/kernels/resize-inl.h"

namespace stillwatch::flow::HWY_NAMESPACE {

Kernels kernels() {
  return {nullptr, kLanes, blend_bytes, shrink, soften, fit, fill_lookup, stretch, blend, multiply, solve, split_flow};
}

}  // namespace stillwatch::flow::HWY_NAMESPACE

#if HWY_ONCE
namespace stillwatch::flow {

const std::vector<Kernels>& supported_kernels() {
  static const std::vector<Kernels> supported = [] {
    const struct {
      const char* name;
      int64_t target;
      Kernels (*compiled)();
    } sets[] = {{"avx512", HWY_AVX3, HWY_CHOOSE_AVX3(kernels)},
                {"avx2", HWY_AVX2, HWY_CHOOSE_AVX2(kernels)},
                {"sse4", HWY_SSE4, HWY_CHOOSE_SSE4(kernels)},
                {"sse2", HWY_SSE2, HWY_CHOOSE_SSE2(kernels)},
                {"neon", HWY_NEON_WITHOUT_AES, HWY_CHOOSE_NEON_WITHOUT_AES(kernels)}};
    std::vector<Kernels> found;
    for (const auto& set : sets) {
      if (set.compiled == nullptr || (hwy::SupportedTargets() & set.target) == 0) continue;
      found.push_back(set.compiled());
      found.back().name = set.name;
    }
    if (found.empty()) {
      found.push_back(HWY_STATIC_DISPATCH(kernels)());
      found.back().name = hwy::TargetName(HWY_STATIC_TARGET);
    }
    return found;
  }();
  return supported;
}

}  // namespace stillwatch::flow
#endif
