#include "cli/reports/locate_bench_report.h"
#include "support.h"

namespace stillwatch::cli {
namespace {

using enum nets::Precision;
using testing::EndsWith;
using testing::HasSubstr;

measure::Usage usage_of(double ms, std::optional<double> millijoules) {
  return {.seconds = ms / 1e3,
          .cpu_seconds = ms / 1e3,
          .joules = millijoules ? std::optional(*millijoules / 1e3) : std::nullopt};
}

pipeline::BenchRun run_of(nets::Precision precision, double ms, std::optional<double> millijoules,
                          double agreement = 100) {
  return {.setup = {"detr-resnet-50", {nets::Device::cpu, precision}},
          .step = usage_of(ms, millijoules),
          .agreement = agreement};
}

nets::Precision best_of(std::vector<pipeline::BenchRun> runs) {
  return pipeline::LocateBench{.runs = std::move(runs)}.best().setup.target.precision;
}

TEST(LocateBench, ShowsBothOfThePapersTotals) {
  pipeline::BenchRun run = run_of(fp32, 94.25, 16.72);
  run.stages = {{"decode", usage_of(3.32, 0.05)},
                {"network", usage_of(87.49, 12.68)},
                {"flow", usage_of(73.01, 3.98)},
                {"fusion", usage_of(3.44, 0.01)}};
  EXPECT_NEAR(*run.sum_of_stage_edps() * 1e3, 1400.3, 0.2);  // The paper rounds each stage.
  EXPECT_NEAR(*run.edp() * 1e3, 1575.9, 0.05);
}

TEST(LocateBench, RecommendsTheLeastEdpOrElseTheLeastTime) {
  EXPECT_EQ(best_of({run_of(fp32, 100, 10), run_of(fp16, 60, 2), run_of(int8, 50, 5)}), fp16);
  EXPECT_EQ(best_of({run_of(fp32, 100, 10), run_of(fp16, 60, 2), run_of(int8, 50, std::nullopt)}), int8);
  EXPECT_EQ(best_of({run_of(fp32, 100, 10), run_of(fp16, 99, 10)}), fp32);
}

TEST(LocateBench, AdvisesOnlyOnDifferencesLargerThanTheNoise) {
  pipeline::BenchRun lucky = run_of(fp16, 80, std::nullopt);
  const pipeline::BenchRun usual = run_of(fp32, 100, std::nullopt);
  EXPECT_EQ(best_of({usual, lucky}), fp16);
  lucky.noise = 0.1;
  EXPECT_EQ(best_of({usual, lucky}), fp32);
  lucky.noise = 0;
  lucky.step.cpu_seconds = usual.step.cpu_seconds;
  EXPECT_EQ(best_of({usual, lucky}), fp32);
}

TEST(LocateBench, NeverRecommendsARunThatLosesAccuracy) {
  EXPECT_EQ(best_of({run_of(int8, 10, 1, 60), run_of(fp32, 100, 10)}), fp32);
  std::vector<pipeline::BenchRun> labelled = {run_of(fp32, 100, 10), run_of(fp16, 50, 5, 60), run_of(int8, 10, 1)};
  const int found[] = {700, 690, 680};
  for (int i = 0; i < 3; ++i) labelled[i].score = {.corloc = {.objects = 1000}, .found = found[i]};
  EXPECT_EQ(best_of(labelled), fp16);
}

TEST(LocateBench, AFilesNameStaysText) {
  pipeline::LocateBench bench{.runs = {run_of(fp32, 100, 10)}};
  bench.runs[0].setup.detector = "=it's $mine.onnx";
  EXPECT_THAT(advice_of(bench), EndsWith(R"(--detector '=it'\''s $mine.onnx' --precision fp32 --device cpu)"));
  EXPECT_THAT(report_for(bench, "study.csv"), HasSubstr("'=it's"));
}

}  // namespace
}  // namespace stillwatch::cli
