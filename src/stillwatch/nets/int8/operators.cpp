#include "stillwatch/nets/int8/operators.h"

#include <onnxruntime_cxx_api.h>

#include <algorithm>

#include "stillwatch/core/tensor_file.h"
#include "stillwatch/nets/int8/kernels.h"
#include "stillwatch/nets/int8/weights.h"

namespace stillwatch::nets::int8 {
namespace {

constexpr auto f32 = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
constexpr auto u8 = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8;
constexpr auto i8 = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8;

/// The kernels trust their sizes, and a graph comes from a file.
void expect(bool valid) {
  if (!valid) throw Ort::Exception("an INT8 layer's shapes do not fit together", ORT_INVALID_GRAPH);
}

Shape shape_of(const Ort::KernelContext& context, size_t input) {
  return context.GetInput(input).GetTensorTypeAndShapeInfo().GetShape();
}

int integer(const Ort::ConstKernelInfo& info, const char* name) {
  const auto value = info.GetAttribute<int64_t>(name);
  expect(value >= 0 && value < 1 << 16);
  return static_cast<int>(value);
}

/// Shares `count` rows among the session's threads, in tasks of about one size and at most `most` rows.
template <class Compute>
void share_rows(const Ort::KernelContext& context, int count, int most, const Compute& compute) {
  const int tasks = std::max((count + most - 1) / most, 1);
  const int each = padded((count + tasks - 1) / tasks, kTileRows);
  auto task = [&](size_t index) {
    const int first = static_cast<int>(index) * each;
    if (first < count) compute(first, std::min(each, count - first));
  };
  context.ParallelFor([](void* self, size_t index) { (*static_cast<decltype(task)*>(self))(index); }, tasks, 0, &task);
}

/// Inputs 1 to 3 are the packed weights, the scales and the bias.
class Layer {
 public:
  explicit Layer(const Ort::ConstKernelInfo& info) : outputs_(integer(info, "outputs")) {}

 protected:
  const float* per_output(const Ort::KernelContext& context, size_t input) const {
    expect(shape_of(context, input) == Shape{padded(outputs_, kBlockOutputs)});
    return context.GetInput(input).GetTensorData<float>();
  }

  PackedFilters filters_of(const Ort::KernelContext& context, int64_t depth) const {
    expect(depth > 0 && depth < 1 << 16);
    const int padded_depth = padded(static_cast<int>(depth), kBlockDepth);
    expect(shape_of(context, 1) == Shape{padded(outputs_, kBlockOutputs), padded_depth});
    return {context.GetInput(1).GetTensorData<int8_t>(), per_output(context, 2), per_output(context, 3), outputs_,
            padded_depth};
  }

 private:
  int outputs_;
};

/// Input 4, if there is one, is the residual.
class ConvolutionLayer : Layer {
 public:
  static constexpr const char* kName = "Convolution";
  static constexpr std::array kInputs{u8, i8, f32, f32, u8};
  static constexpr size_t kRequiredInputs = 4;

  explicit ConvolutionLayer(const Ort::ConstKernelInfo& info)
      : Layer(info),
        settings_{.side = integer(info, "side"),
                  .stride = integer(info, "stride"),
                  .zero = static_cast<uint8_t>(integer(info, "zero")),
                  .residual_scale = info.GetAttribute<float>("residual_scale")} {}

  void compute(const Ort::KernelContext& context) const {
    const Shape in = shape_of(context, 0);
    expect(in.size() == 4 && settings_.side % 2 == 1 && settings_.stride > 0);
    Convolution job = settings_;
    job.input = context.GetInput(0).GetTensorData<uint8_t>();
    job.height = static_cast<int>(in[1]);
    job.width = static_cast<int>(in[2]);
    job.channels = static_cast<int>(in[3]);
    const PackedFilters filters = filters_of(context, in[3] * job.side * job.side);
    const Shape out{in[0], job.output_side(job.height), job.output_side(job.width), filters.outputs};
    if (context.GetInputCount() > kRequiredInputs) {
      expect(shape_of(context, 4) == out);
      job.residual = context.GetInput(4).GetTensorData<uint8_t>();
    }
    job.output = context.GetOutput(0, out).GetTensorMutableData<uint8_t>();
    share_rows(context, static_cast<int>(out[0] * out[1] * out[2]), rows_per_task(filters),
               [&](int first, int count) { convolve(job, filters, first, count); });
  }

 private:
  Convolution settings_;
};

/// Input 4 holds the sums of the weights.
class DenseLayer : Layer {
 public:
  static constexpr const char* kName = "Dense";
  static constexpr std::array kInputs{f32, i8, f32, f32, f32};
  static constexpr size_t kRequiredInputs = 5;

  explicit DenseLayer(const Ort::ConstKernelInfo& info) : Layer(info), relu_(integer(info, "relu") != 0) {}

  void compute(const Ort::KernelContext& context) const {
    const Shape in = shape_of(context, 0);
    expect(in.size() == 3);
    const PackedFilters filters = filters_of(context, in[2]);
    expect(in[2] % kBlockOutputs == 0 && filters.outputs % kBlockOutputs == 0);
    const Dense job{context.GetInput(0).GetTensorData<float>(), static_cast<int>(in[2]), per_output(context, 4), relu_,
                    context.GetOutput(0, Shape{in[0], in[1], filters.outputs}).GetTensorMutableData<float>()};
    share_rows(context, static_cast<int>(in[0] * in[1]), rows_per_task(filters),
               [&](int first, int count) { multiply(job, filters, first, count); });
  }

 private:
  bool relu_;
};

// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method): the runtime's names.
template <class L>
struct Kernel {
  void Compute(OrtKernelContext* context) const { layer.compute(Ort::KernelContext(context)); }
  L layer;
};

template <class L>
struct Operator : Ort::CustomOpBase<Operator<L>, Kernel<L>> {
  void* CreateKernel(const OrtApi& /*api*/, const OrtKernelInfo* info) const {
    return new Kernel<L>{L(Ort::ConstKernelInfo(info))};
  }
  const char* GetName() const { return L::kName; }
  size_t GetInputTypeCount() const { return L::kInputs.size(); }
  ONNXTensorElementDataType GetInputType(size_t index) const { return L::kInputs.at(index); }
  OrtCustomOpInputOutputCharacteristic GetInputCharacteristic(size_t index) const {
    return index < L::kRequiredInputs ? INPUT_OUTPUT_REQUIRED : INPUT_OUTPUT_OPTIONAL;
  }
  size_t GetOutputTypeCount() const { return 1; }
  ONNXTensorElementDataType GetOutputType(size_t /*index*/) const { return L::kInputs.front(); }
};
// NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

struct Domain {
  Domain() {
    domain.Add(&convolution);
    domain.Add(&dense);
  }

  Operator<ConvolutionLayer> convolution;
  Operator<DenseLayer> dense;
  Ort::CustomOpDomain domain{"stillwatch"};
};

}  // namespace

void add_operators(Ort::SessionOptions& session) {
  static const auto* const operators = new Domain;  // Never freed, since a session may last until exit.
  session.Add(operators->domain);
}

}  // namespace stillwatch::nets::int8
