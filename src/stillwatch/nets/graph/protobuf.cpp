#include "stillwatch/nets/graph/protobuf.h"

namespace stillwatch::nets::protobuf {
namespace {

enum Wire { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

void put_varint(std::string& bytes, uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

std::optional<uint64_t> take_varint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  return {};
}

}  // namespace

Message& Message::integer(int field, int64_t value) {
  put_varint(bytes, field << 3 | varint);
  put_varint(bytes, value);
  return *this;
}

Message& Message::real(int field, float value) {
  put_varint(bytes, field << 3 | fixed32);
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  return *this;
}

Message& Message::text(int field, std::string_view value) {
  put_varint(bytes, field << 3 | delimited);
  put_varint(bytes, value.size());
  bytes += value;
  return *this;
}

std::optional<Field> take_field(std::string_view& message) {
  const uint64_t key = take_varint(message).value_or(0);
  const uint64_t wire = key & 7;
  std::optional<uint64_t> value;
  if (wire == varint || wire == delimited) value = take_varint(message);
  if (wire == fixed32 || wire == fixed64) value = wire == fixed32 ? 4 : 8;
  if (!value || key >> 3 == 0) return std::nullopt;
  const uint64_t length = wire == varint ? 0 : *value;
  if (length > message.size()) return std::nullopt;
  const Field field{key >> 3, *value, message.substr(0, length)};
  message.remove_prefix(length);
  return field;
}

}  // namespace stillwatch::nets::protobuf
