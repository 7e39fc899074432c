#pragma once

#include "engine/workers/worker_pool.h"

#include <QObject>

#include <algorithm>
#include <deque>
#include <functional>

namespace tw {

/// Callbacks that are due. Each is called straight from the event loop, in order, so it may destroy the outbox's owner.
class Outbox {
public:
    /// `job` is zero for news that belongs to none.
    void post(JobId job, std::function<void()> call) {
        calls_.push_back({job, std::move(call)});
        QMetaObject::invokeMethod(&context_, [this] { deliverOne(); }, Qt::QueuedConnection);
    }

    void cancelIf(const std::function<bool(JobId)>& doomed) {
        std::erase_if(calls_, [&](const Call& call) { return call.job != 0 && doomed(call.job); });
    }

    int jobs() const {
        return static_cast<int>(std::ranges::count_if(calls_, [](const Call& call) { return call.job != 0; }));
    }

private:
    struct Call {
        JobId job = 0;
        std::function<void()> run;
    };

    void deliverOne() {
        if (!calls_.empty()) {
            const Call call = std::move(calls_.front());
            calls_.pop_front();
            call.run();
        }
    }

    std::deque<Call> calls_;
    QObject context_;
};

} // namespace tw
