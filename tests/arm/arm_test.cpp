#include <gtest/gtest.h>

#include "stillwatch/flow/farneback.h"
#include "stillwatch/nets/int8/kernels.h"

namespace stillwatch {
namespace {

TEST(Arm, FlowRunsOnNeon) { EXPECT_EQ(flow::instruction_sets().front(), "neon"); }

TEST(Arm, Int8IsLeftToTheRuntime) { EXPECT_FALSE(nets::int8::kernels_suit_cpu()); }

}  // namespace
}  // namespace stillwatch
