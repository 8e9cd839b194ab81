#pragma once

#include <cstddef>
#include <cstdint>

// Limits on the size of inputs. Each is well above normal use, and is listed in docs/reference.md.
namespace stillwatch::limits {

inline constexpr int64_t kStillPixels = 250'000'000;
/// Lower, since decoders and flow hold many times a frame's size.
inline constexpr int64_t kFramePixels = 64'000'000;
inline constexpr int kPictureSide = 65'535;
inline constexpr uint64_t kStillBytes = uint64_t{1} << 30;

/// Protocol Buffers cannot hold more.
inline constexpr uint64_t kOnnxBytes = uint64_t{2} << 30;
/// A scene model may carry an ONNX file.
inline constexpr uint64_t kTensorFileBytes = uint64_t{4} << 30;
inline constexpr uint64_t kTensorHeaderBytes = 16 << 20;

/// Label CSVs, MOT files and groups.json.
inline constexpr uint64_t kTableBytes = 256 << 20;
inline constexpr size_t kCellsInRow = 16'384;
/// Configurations, lists of names and secrets.
inline constexpr uint64_t kSettingsBytes = 16 << 20;
inline constexpr int kClasses = 100'000;
/// A path or a URL; neither Linux nor FFmpeg takes more.
inline constexpr size_t kAddressBytes = 4096;

}  // namespace stillwatch::limits
