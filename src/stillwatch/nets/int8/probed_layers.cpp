#include "stillwatch/nets/int8/probed_layers.h"

#include "stillwatch/nets/int8/quantised_layers.h"

namespace stillwatch::nets::int8 {

void ProbedLayers::probe(const std::string& name, const std::string& reduction, const Value& value, const Shape& axes) {
  if (!probed_.insert(name).second) return;
  graph().output(name, graph().add(reduction, {value}, {{"axes", axes}, {"keepdims", 0}}), {"batch", name});
}

void ProbedLayers::probe_range(const Map& map) {
  probe("low/" + map.label, "ReduceMin", map.value, {2, 3});
  probe("high/" + map.label, "ReduceMax", map.value, {2, 3});
}

Map ProbedLayers::convolve(const Map& input, const Filters& filters, const ConvOptions& how) {
  if (how.depthwise) return Layers::convolve(input, filters, how);
  probe_range(input);
  probe("mean/" + filters.name, "ReduceMean", input.value, {2, 3});
  const Value branch = Layers::convolve(input, filters, {how.stride}).value;
  if (how.residual) {
    probe_range(*how.residual);
    probe_range({branch, branch_label(filters)});
  }
  Map result{finish(branch, how), filters.name};
  probe_range(result);
  return result;
}

Value ProbedLayers::dense(const Value& input, const Filters& filters, Activation activation) {
  probe("mean/" + filters.name, "ReduceMean", input, {1});
  return Layers::dense(input, filters, activation);
}

}  // namespace stillwatch::nets::int8
