// The one copy of std::format's machinery. See cmake/precompiled.h.
#include <format>

#if _GLIBCXX_RELEASE == 16
template std::format_context::iterator std::__format::__do_vformat_to<char, 1>(std::format_context::iterator,
                                                                               std::string_view, std::format_context&);
#endif
