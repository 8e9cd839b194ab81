#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/nets/devices.h"
#include "stillwatch/nets/graph/onnx_model.h"
#include "stillwatch/nets/tensor.h"

namespace stillwatch::nets {

/// The shapes that an input will have. TensorRT builds one engine for all of them.
struct InputSizes {
  std::string input;
  Shape least;
  Shape usual;
  Shape most;
};

struct SessionOptions {
  Target target;
  int threads = 1;
  /// Whether INT8 weights may use all 8 bits, as other tools' often do. That is slower on x86 without VNNI.
  bool full_range_weights = false;

  // For TensorRT and the DLA.
  std::filesystem::path engines_folder;
  /// Changes whenever the model does.
  std::string model_key;
  std::optional<InputSizes> sizes;
};

/// An input or output of a model. Dynamic dimensions are -1.
struct Port {
  std::string name;
  Shape shape;
};

/// A model with one input, loaded into ONNX Runtime. Whatever fails is an Error that names the model.
class Session {
 public:
  Session(const OnnxModel& model, const SessionOptions& options);
  ~Session();

  const Port& input() const { return input_; }
  const std::vector<Port>& outputs() const { return outputs_; }
  std::optional<std::string> metadata(const std::string& key) const;

  /// Converts to and from the model's own element types. Several threads may call at once.
  std::vector<Tensor> run(const Tensor& input) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string name_;
  Port input_;
  std::vector<Port> outputs_;
};

}  // namespace stillwatch::nets
