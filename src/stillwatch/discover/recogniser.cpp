#include "stillwatch/discover/recogniser.h"

#include "stillwatch/fit/loss.h"

namespace stillwatch::discover {

Recogniser::Recogniser(const TensorFile& file) : head_(fit::Head::load(file, "head")) {
  while (file.has_text("name" + std::to_string(names_.size()))) {
    names_.push_back(file.text("name" + std::to_string(names_.size())));
  }
}

std::optional<int> Recogniser::recognise(std::span<const float> descriptor) const {
  if (names_.empty()) return std::nullopt;
  const int best = fit::arg_max(head_.predict(descriptor));
  return best < std::ssize(names_) ? std::optional(best) : std::nullopt;
}

}  // namespace stillwatch::discover
