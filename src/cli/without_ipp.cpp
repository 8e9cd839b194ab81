#include <opencv2/core/base.hpp>

// Intel's IPP asks the processor for its name on every call, which in a virtual machine costs more than the call.
// OpenCV reads OPENCV_IPP before main() begins, and setUseIPP() holds for one thread only. So the program answers the
// question itself, in place of the shared library.
[[gnu::weak]] bool cv::ipp::useIPP() { return false; }
