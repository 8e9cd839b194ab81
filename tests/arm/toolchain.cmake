# The compiler and the libraries that install-libraries.sh put into ARM_ROOT, and QEMU to run the result.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER ${ARM_ROOT}/compiler/bin/aarch64-conda-linux-gnu-g++)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ARM_ROOT)

# Debian's OpenCV needs Debian's C library, which is newer than the compiler's own and lies in other folders.
set(CMAKE_SYSROOT ${ARM_ROOT})
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(libraries ${ARM_ROOT}/usr/lib/aarch64-linux-gnu)
set(CMAKE_CXX_FLAGS_INIT "-B${libraries} -idirafter ${ARM_ROOT}/usr/include/aarch64-linux-gnu")

set(CMAKE_FIND_ROOT_PATH ${ARM_ROOT}/usr ${ARM_ROOT}/conda)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
# Conda's newer libgcc and libstdc++ come first.
set(search ${ARM_ROOT}/conda/lib:${libraries}:${libraries}/blas:${libraries}/lapack:${ARM_ROOT}/lib/aarch64-linux-gnu)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${ARM_ROOT}/conda/lib -Wl,-rpath-link,${search}")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${ARM_ROOT} -E LD_LIBRARY_PATH=${search})
