#pragma once

#include "ui/common/remedies.h"

#include <QObject>

#include <functional>
#include <memory>
#include <optional>

namespace tw::ui {

using ProblemHandler = std::function<void(const Problem&)>;

/// Does the work on another thread. Then calls one of the handlers on this thread, unless `context` is gone.
void runInBackground(QObject* context, std::function<void()> work, std::function<void()> done, ProblemHandler failed);

/// The same for work with a result.
template <typename Work, typename Done>
void fetchInBackground(QObject* context, Work work, Done done, ProblemHandler failed) {
    const auto result = std::make_shared<std::optional<std::invoke_result_t<Work>>>();
    runInBackground(
        context, [result, work = std::move(work)] { result->emplace(work()); },
        [result, done = std::move(done)] { done(std::move(**result)); }, std::move(failed));
}

} // namespace tw::ui
