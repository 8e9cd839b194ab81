#include "stillwatch/flow/reference.h"

#include "scenes.h"
#include "support.h"

namespace stillwatch::flow {
namespace {

TEST(ReferenceFlow, IsWhatOpenCvComputes) {
  for (const Case& c : awkward_cases()) {
    const FramePair pair = turning_texture(c.width, c.height);
    const Field plain = reference_flow(view_of(pair.previous), view_of(pair.current), c.options);
    EXPECT_LT(mean_endpoint_error(plain, opencv_flow(pair, c.options)), 1e-4) << c;
  }
}

}  // namespace
}  // namespace stillwatch::flow
