#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

/// The fields of a message, up to the first that is malformed.
std::vector<Field> fields_of(std::string_view message);

}  // namespace stillwatch::nets::protobuf
