#pragma once

#include "engine/study/records.h"

#include <map>
#include <string>
#include <vector>

namespace tw {

/// What the user brings.
struct Workload {
    /// An ONNX file's or a kernel file's path, or an operator such as "dense:m=8,n=64,k=64".
    std::string source;
    /// Values for a model's named dimensions.
    std::map<std::string, std::int64_t> dims;
    /// Whole shapes for a model's inputs.
    std::map<std::string, std::vector<std::int64_t>> shapes;
};

/// The workload's tasks, and a model's path and hash. Throws InputError. A large model takes a while, so a
/// window calls this on another thread.
WorkloadRecord readWorkload(const Workload& workload);

/// The tasks alone, which spares reading all of a model's weights for its hash.
TaskList readTasks(const Workload& workload);

/// What a resumed run tunes: a kernel file is read again, since it may have been edited. Throws InputError.
WorkloadRecord workloadToResume(const WorkloadRecord& stored);

/// A sentence if a study's model is no longer where, or what, it was.
std::optional<std::string> modelNotice(const WorkloadRecord& stored);

/// In hexadecimal digits. Throws InputError if the file cannot be read.
std::string sha256Of(const std::filesystem::path& file);

} // namespace tw
