#pragma once

// The field numbers of onnx.proto that Stillwatch reads or writes.
namespace stillwatch::nets::onnx {

namespace model {
constexpr int ir_version = 1, producer_name = 2, graph = 7, opset_import = 8, metadata_props = 14;
}
namespace opset {
constexpr int domain = 1, version = 2;
}
namespace entry {
constexpr int key = 1, value = 2;
}
namespace graph {
constexpr int node = 1, name = 2, initializer = 5, input = 11, output = 12;
}
namespace node {
constexpr int input = 1, output = 2, name = 3, op_type = 4, attribute = 5, domain = 7;
}
namespace attribute {
constexpr int name = 1, f = 2, i = 3, s = 4, ints = 8, type = 20;
constexpr int type_float = 1, type_int = 2, type_string = 3, type_ints = 7;
}  // namespace attribute
namespace tensor {
constexpr int dims = 1, data_type = 2, name = 8, raw_data = 9;
}
namespace value_info {
constexpr int name = 1, type = 2;
// Of the messages nested in it.
constexpr int tensor_type = 1, elem_type = 1, shape = 2, dim = 1, dim_value = 1, dim_param = 2;
}  // namespace value_info

}  // namespace stillwatch::nets::onnx
