#include "stillwatch/flow/farneback.h"

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/flow/reference.h"

namespace stillwatch::flow {

class Farneback::State {
 public:
  Options options;
  Field field;
  std::vector<uint8_t> pixels;
  GreyView previous;
};

Farneback::Farneback(const Options& options) : state_(std::make_unique<State>(options)) { options.check(); }
Farneback::~Farneback() = default;
Farneback::Farneback(Farneback&&) noexcept = default;
Farneback& Farneback::operator=(Farneback&&) noexcept = default;

const Field& Farneback::compute(GreyView previous, GreyView current, ThreadPool& /*pool*/) {
  restart();
  return state_->field = reference_flow(previous, current, state_->options);
}

const Field* Farneback::next(GreyView frame, ThreadPool& pool) {
  const GreyView previous = state_->previous;
  const bool follows = previous.width == frame.width && previous.height == frame.height;
  const Field* field = follows ? &compute(previous, frame, pool) : nullptr;
  state_->pixels.resize(frame.width * frame.height);
  for (int y = 0; y < frame.height; ++y) std::copy_n(frame.row(y), frame.width, &state_->pixels[y * frame.width]);
  state_->previous = {state_->pixels.data(), frame.width, frame.height, frame.width};
  return field;
}

void Farneback::restart() { state_->previous = {}; }

}  // namespace stillwatch::flow
