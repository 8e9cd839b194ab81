#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// As much of Protocol Buffers' wire format as ONNX files need. The onnx library cannot be installed beside OpenCV, and
// ONNX Runtime saves a graph only after fitting it to the device at hand, which turns FP16 into FP32 on a CPU.
namespace stillwatch::nets::protobuf {

class Message {
 public:
  Message& integer(int field, int64_t value);
  Message& real(int field, float value);
  Message& text(int field, std::string_view value);
  Message& message(int field, const Message& value) { return text(field, value.bytes); }

  std::string bytes;
};

struct Field {
  uint64_t number = 0;
  uint64_t integer = 0;   ///< Of a field that holds an integer.
  std::string_view text;  ///< Of one that holds text or a message.
};

/// Takes the next field off a message. Nothing at its end, or where it is malformed.
std::optional<Field> take_field(std::string_view& message);

}  // namespace stillwatch::nets::protobuf
