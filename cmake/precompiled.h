// The headers that most files include, parsed once for the whole build. A file still includes what it uses: `make lint`
// does without this.
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <format>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <vector>

static_assert(sizeof(nlohmann::ordered_json) > 0);  // Instantiates the class here, and not in every file.

// In C++23, GCC 16 compiles all of std::format again in each file that calls it, which takes seconds. This leaves that
// to core/format_instance.cpp.
#if _GLIBCXX_RELEASE == 16
extern template std::format_context::iterator std::__format::__do_vformat_to<char, 1>(std::format_context::iterator,
                                                                                      std::string_view,
                                                                                      std::format_context&);
#endif
