#pragma once

#include "engine/trial/operator.h"
#include "engine/trial/score.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// The kind of a task that the user's commands build and run.
inline constexpr const char* programKind = "program";

/// One distinct kernel to tune.
struct Task {
    std::string id;
    std::string spec;
    /// How often the workload uses it.
    std::int64_t count = 1;
    /// For one call.
    std::optional<std::int64_t> flop;
    /// The name of the Workload that builds it. The tasks of a model, and of another tuner's log, are operators.
    std::string kind = "operator";
    /// Set if a program reports the score. Wherever the task's results have `seconds`, they then hold Score::cost().
    std::optional<Unit> reportedUnit;

    bool isOperator() const { return kind == "operator"; }
    bool isProgram() const { return kind == programKind; }
    bool operator==(const Task&) const = default;
};

inline Task taskFor(const Operator& op, std::int64_t count = 1) {
    return {taskIdOf(op), specOf(op), count, flopOf(op)};
}

inline bool hasIntegerKernels(const std::vector<Task>& tasks) {
    return std::ranges::any_of(
        tasks, [](const Task& task) { return task.isOperator() && task.spec.find("type=i8") != std::string::npos; });
}

/// A node of a model that is no task of its own.
struct SkippedNode {
    std::string node;
    std::string op;
    std::string reason;
    bool operator==(const SkippedNode&) const = default;
};

/// The nodes of one operator that keep a model from being compiled whole.
struct Blocker {
    std::string op;
    std::int64_t count = 0;
    /// The first of them, and a sentence that starts with it.
    std::string node, reason;
};

inline constexpr const char* exportableText = "The whole model can be exported.";

/// What a workload holds.
struct TaskList {
    std::vector<Task> tasks;
    std::vector<SkippedNode> skipped;
    /// Assumptions that the user should hear of, such as a batch size of 1.
    std::vector<std::string> notices;
    /// For a model that was just read: whether it can be exported whole. If not, a notice says why.
    std::optional<bool> exportable;
    std::vector<Blocker> blockers;
};

} // namespace tw
