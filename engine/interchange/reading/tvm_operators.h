#pragma once

#include "engine/interchange/tuning_log.h"

// What TVM's own operators compute. A task gets a FLOP count and a counterpart only if its name is one of TVM's and its
// arguments fit each other as that operator takes them; a user's template gets neither.
namespace tw {

/// `workload` is the JSON of version 0.1's own description, whose arguments are more regular; it is empty in 0.2.
void describeAutoTvmTask(std::string_view name, const std::string& workload, LogTask& task);

/// The task's arguments are the workload's first input and its output.
void describeMetaScheduleTask(const std::vector<std::string>& blocks, LogTask& task);

} // namespace tw
