#include "stillwatch/nets/architectures/architectures.h"

#include <cmath>

namespace stillwatch::nets {

Offers offers_of(Layers& layers, const Pyramid& pyramid) {
  Offers offers;
  for (const auto& [stride, map] : pyramid) {
    const std::string name = "stride" + std::to_string(stride);
    offers.push_back({name, layers.floats(map), {"batch", name + "_channels", name + "_rows", name + "_columns"}});
  }
  return offers;
}

Filters query_filters(Filters projection, int heads) {
  const std::vector<float> factors(projection.outputs(),
                                   std::sqrt(static_cast<float>(heads) / static_cast<float>(projection.outputs())));
  return std::move(projection).scaled(factors);
}

}  // namespace stillwatch::nets
