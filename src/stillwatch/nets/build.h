#pragma once

#include <string>
#include <vector>

#include "stillwatch/nets/catalogue.h"
#include "stillwatch/nets/graph/graph.h"

namespace stillwatch::nets {

/// The metadata under which a graph names the built-in network that it was made from.
constexpr const char* network_key = "stillwatch.network";

/// The ways in which a network can be written as a graph.
enum class Form { fp32, fp16 };

/// Which graph to make of a built-in network.
struct Recipe {
  const BuiltIn* network = nullptr;
  /// The names of the outputs wanted, in order; empty for all.
  std::vector<std::string> outputs;
};

Graph build_graph(const Recipe& recipe, Form form, const TensorFile& weights);

}  // namespace stillwatch::nets
