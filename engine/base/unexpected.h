#pragma once

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <new>

namespace tw {

/// What to tell the user of any exception.
inline Error errorOf(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const Error*>(&exception)) {
        return *error;
    }
    if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
        return {"out_of_memory", "There is not enough memory for this. Close other programs, or raise any limit on "
                                 "this one's memory, and try again."};
    }
    return {"internal_error", concat("Tunewright has a bug (", exception.what(), "); please report it.")};
}

} // namespace tw
