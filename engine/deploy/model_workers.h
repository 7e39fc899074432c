#pragma once

#include "engine/deploy/model_choice.h"
#include "engine/protocol/model_messages.h"

#include <QTemporaryDir>

// Each starts a worker for one request and waits for it. They throw what the worker's work threw, or WorkError.
namespace tw {

BuiltModel buildInWorker(BuildModel request, const ModelChoice& choice);
TimedModels timeInWorker(const TimeModels& request, const ModelChoice& choice);

/// Throws the WorkError "cancelled" if the work is no longer wanted.
void requireStillWanted(const ModelChoice& choice);

/// A folder that is removed with all that it holds.
class WorkFolder {
public:
    WorkFolder();
    const std::filesystem::path& path() const { return path_; }

private:
    QTemporaryDir folder_;
    std::filesystem::path path_;
};

} // namespace tw
