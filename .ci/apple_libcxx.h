// Makes zig's libc++ refuse what Apple's own does not have in the macOS that is built for.
#pragma once

#undef _LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS
#define _LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS 1
