#include "stillwatch/nets/network.h"

#include <spdlog/spdlog.h>

#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/nets/int8/kernels.h"
#include "stillwatch/nets/store/checksum.h"
#include "stillwatch/nets/store/graph_cache.h"

namespace stillwatch::nets {
namespace {

bool uses_tensorrt(Device device) { return device == Device::tensorrt || device == Device::dla; }

/// In standard operators only.
Form portable_form(Target target) {
  if (target.precision == Precision::int8) {
    return uses_tensorrt(target.device) ? Form::int8_symmetric : Form::int8_standard;
  }
  return target.precision == Precision::fp16 ? Form::fp16 : Form::fp32;
}

Form fastest_form(Target target) {
  return target == Target{Device::cpu, Precision::int8} && int8::kernels_suit_cpu() ? Form::int8_fused
                                                                                    : portable_form(target);
}

std::string cache_key(const Recipe& recipe, Form form, Precision precision) {
  const std::string ranges = precision == Precision::int8 ? recipe.calibration_or_built_in().checksum() : "";
  const std::string all = std::format("{} {} {} {} {}", STILLWATCH_BUILDER_DIGEST, recipe.network->checksum,
                                      recipe.outputs, static_cast<int>(form), ranges);
  return std::format("{}-{}-{}.graph", recipe.network->name, name_of(precision), checksum_of(all).substr(0, 16));
}

SessionOptions session_options(Target target, const RuntimeOptions& options) {
  SessionOptions session{target, options.threads};
  if (uses_tensorrt(target.device)) session.engines_folder = options.folder() / "engines";
  return session;
}

/// A kept graph that does not load is built again.
std::unique_ptr<Session> load_cached(const std::function<std::string()>& build, const SessionOptions& settings,
                                     const RuntimeOptions& options) {
  const GraphCache cache(options);
  const bool kept = cache.has(settings.model_key);
  const OnnxModel model = cache.get(settings.model_key, build);
  try {
    return std::make_unique<Session>(model, settings);
  } catch (const Error&) {
    if (!kept) throw;
  }
  cache.forget(settings.model_key);
  return std::make_unique<Session>(cache.get(settings.model_key, build), settings);
}

/// Fills in the dynamic dimensions of an input. The DLA takes one shape only.
InputSizes input_sizes(const Port& input, Size usual, Device device) {
  const auto filled = [&](Shape shape) {
    for (size_t i = 0; i < shape.size(); ++i) {
      if (input.shape[i] > 0) shape[i] = input.shape[i];
    }
    return shape;
  };
  const Shape one = filled({1, 3, usual.height, usual.width});
  if (device == Device::dla) return {input.name, one, one, one};
  return {input.name, filled({1, 3, 32, 32}), one, filled({batch_size_of(device), 3, kLongestSide, kLongestSide})};
}

Precision precision_for_file(const std::string& name, Precision stored, const RuntimeOptions& options) {
  const bool halves = stored == Precision::fp32 && uses_tensorrt(options.device);
  if (options.precision == Precision::automatic) return halves ? Precision::fp16 : stored;
  if (options.precision == stored || (options.precision == Precision::fp16 && halves)) return options.precision;
  throw Error("cannot run {} in {}: it was exported in {}; docs/devices.md shows how to make the other exports", name,
              name_of(options.precision), name_of(stored));
}

void check_picture_input(const Port& input, const std::string& name) {
  const Shape& shape = input.shape;
  if (shape.size() != 4 || (shape[1] != 3 && shape[1] > 0)) {
    throw Error("cannot use {}: its input has shape {}, not batch, 3, height, width", name, shape);
  }
  constexpr int64_t kMostPixels = int64_t{4096} * 4096;
  if (std::max<double>(shape[0], 1) * std::max<double>(shape[2], 1) * std::max<double>(shape[3], 1) > kMostPixels) {
    throw Error("cannot use {}: its input has shape {}, which is over {} pixels", name, shape, kMostPixels);
  }
}

void say_if_emulated(Target target) {
#if defined(__x86_64__)
  if (target == Target{Device::cpu, Precision::fp16}) {
    spdlog::info("this CPU computes fp16 networks in fp32, from their 16-bit weights, so they are no faster");
  }
#else
  static_cast<void>(target);
#endif
}

}  // namespace

Precision resolved_precision(const Recipe& recipe, const RuntimeOptions& options) {
  if (options.precision != Precision::automatic) return options.precision;
  if (recipe.calibration) return Precision::int8;
  return options.device == Device::cpu ? recipe.network->on_cpu : Precision::fp16;
}

Network::Network(const Recipe& recipe, const RuntimeOptions& options)
    : target_{options.device, resolved_precision(recipe, options)}, batch_size_(batch_size_of(options.device)) {
  require_available(target_);
  const Form form = fastest_form(target_);
  SessionOptions settings = session_options(target_, options);
  settings.model_key = cache_key(recipe, form, target_.precision);
  settings.sizes = input_sizes({"pixel_values", {-1, 3, -1, -1}}, recipe.network->usual_size, target_.device);
  if (target_.device == Device::dla) fixed_size_ = recipe.network->usual_size;

  const auto build = [&] { return build_onnx(recipe, form, options); };
  session_ = recipe.cached ? load_cached(build, settings, options)
                           : std::make_unique<Session>(OnnxModel{recipe.network->name, build()}, settings);
  say_if_emulated(target_);
}

Network::Network(const OnnxModel& model, Size usual_size, const RuntimeOptions& options) {
  const std::string name = model.path;
  std::optional<MappedFile> file = model.bytes.empty() ? std::optional(map_onnx(model.path)) : std::nullopt;
  const std::string_view bytes = file ? file->bytes() : model.bytes;
  check_onnx(bytes, name);
  target_ = {options.device, precision_for_file(name, precision_of(bytes), options)};
  require_available(target_);
  SessionOptions settings = session_options(target_, options);
  settings.full_range_weights = target_.precision == Precision::int8 && !has_narrow_weights(bytes);
  if (uses_tensorrt(target_.device)) settings.model_key = checksum_of(bytes);
  file.reset();
  if (uses_tensorrt(target_.device)) {
    const Port input = Session(model, {}).input();
    check_picture_input(input, name);
    if (std::ranges::min(input.shape) <= 0) settings.sizes = input_sizes(input, usual_size, target_.device);
  }
  session_ = std::make_unique<Session>(model, settings);

  check_picture_input(session_->input(), name);
  const Shape& declared = session_->input().shape;
  if (declared[2] > 0 || declared[3] > 0 || target_.device == Device::dla) {
    const Shape shape = input_sizes(session_->input(), usual_size, target_.device).usual;
    fixed_size_ = {static_cast<int>(shape[3]), static_cast<int>(shape[2])};
  }
  fixed_batch_ = declared[0] > 0;
  batch_size_ = fixed_batch_ ? static_cast<int>(declared[0]) : batch_size_of(target_.device);
  say_if_emulated(target_);
}

std::vector<std::vector<Tensor>> Network::run(std::span<const Pixels> pictures,
                                              const Normalisation& normalisation) const {
  std::vector<std::vector<Tensor>> results;
  for (size_t first = 0; first < pictures.size(); first += batch_size_) {
    const auto given = pictures.subspan(first, std::min<size_t>(batch_size_, pictures.size() - first));
    std::vector<Pixels> batch(given.begin(), given.end());
    if (fixed_batch_) batch.resize(batch_size_, given.back());
    std::vector<Tensor> outputs = session_->run(planes_of(batch, normalisation));
    if (batch.size() == 1) {
      results.push_back(std::move(outputs));
      continue;
    }
    for (int64_t i = 0; i < std::ssize(given); ++i) {
      std::vector<Tensor>& own = results.emplace_back();
      for (const Tensor& output : outputs) {
        if (output.shape.empty() || output.shape[0] != std::ssize(batch)) {
          throw Error("the network's output of shape {} is not one for each of {} pictures", output.shape,
                      batch.size());
        }
        own.push_back({output.shape, {output.row(i).begin(), output.row(i).end()}});
        own.back().shape[0] = 1;
      }
    }
  }
  return results;
}

Precision export_network(const Recipe& recipe, const RuntimeOptions& options, const std::filesystem::path& path) {
  const bool plain = options.precision == Precision::automatic && !recipe.calibration;
  const Precision precision = plain ? Precision::fp32 : resolved_precision(recipe, options);
  write_file(path, build_onnx(recipe, portable_form({options.device, precision}), options));
  return precision;
}

}  // namespace stillwatch::nets
