#pragma once

#include "engine/trial/messages/examiner_messages.h"

namespace tw {

/// From the bytes of an ExaminerRequest to those of its Reply.
std::string examine(std::string_view request);

} // namespace tw
